DROP INDEX "outbox_webhook_id_position_index";--> statement-breakpoint
ALTER TABLE "webhooks" ADD COLUMN "name" text;--> statement-breakpoint
ALTER TABLE "webhooks" ADD COLUMN "host" text NOT NULL;--> statement-breakpoint
CREATE INDEX "outbox_webhook_id_created_at_id_index" ON "outbox" USING btree ("webhook_id","created_at","id");--> statement-breakpoint
CREATE INDEX "outbox_session_id_index" ON "outbox" USING btree ("session_id");--> statement-breakpoint
-- A session's text goes with it, from every channel. A foreign key would fail whoever tells of a session that has just
-- gone. It runs as the owner and in the row's org, since an org is deleted from outside it.
CREATE FUNCTION delete_session_outbox() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
DECLARE
  callers_org text := coalesce(current_setting('farhand.org_id', true), '');
BEGIN
  PERFORM set_config('farhand.org_id', OLD.org_id::text, true);
  -- Deleting a session ends it, and a receiver must still hear of that.
  UPDATE public.outbox SET session_id = NULL,
    content = jsonb_set(content, '{data}', jsonb_build_object('sessionId', OLD.id, 'reason', content #> '{data,reason}', 'deleted', true))
  WHERE session_id = OLD.id AND channel = 'webhook' AND state = 'pending' AND content ->> 'type' = 'session.ended';
  DELETE FROM public.outbox WHERE session_id = OLD.id;
  PERFORM set_config('farhand.org_id', callers_org, true);
  RETURN NULL;
END $$;
--> statement-breakpoint
REVOKE ALL ON FUNCTION delete_session_outbox FROM PUBLIC;
CREATE TRIGGER delete_outbox AFTER DELETE ON sessions FOR EACH ROW EXECUTE FUNCTION delete_session_outbox();
