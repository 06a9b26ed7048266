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
  -- A webhook that waits still goes, with no text, if its owner may see the session now. Later that cannot be asked.
  UPDATE public.outbox SET session_id = NULL, content = jsonb_set(content, '{data}', '{"deleted": true}'::jsonb || (
    SELECT jsonb_object_agg(field.key, field.value) FROM jsonb_each(content -> 'data') field
    WHERE field.key IN ('sessionId', 'turnId', 'outcome', 'runId', 'state', 'askId', 'kind')
      OR (field.key = 'reason' AND content ->> 'type' = 'session.ended')))
  FROM public.webhooks
  WHERE outbox.session_id = OLD.id AND outbox.state = 'pending' AND webhooks.id = outbox.webhook_id
    AND (webhooks.owner_id = OLD.owner_id OR EXISTS (
      SELECT FROM public.shares
      WHERE shares.user_id = webhooks.owner_id AND (shares.session_id = OLD.id OR shares.repo_id = OLD.repo_id)));
  DELETE FROM public.outbox WHERE session_id = OLD.id;
  PERFORM set_config('farhand.org_id', callers_org, true);
  RETURN OLD;
END $$;
--> statement-breakpoint
REVOKE ALL ON FUNCTION delete_session_outbox FROM PUBLIC;
-- Before, while the session still has its shares.
CREATE TRIGGER delete_outbox BEFORE DELETE ON sessions FOR EACH ROW EXECUTE FUNCTION delete_session_outbox();
