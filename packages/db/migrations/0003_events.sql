ALTER TABLE "reply_usage" DROP CONSTRAINT "reply_usage_session_id_sessions_id_fk";
--> statement-breakpoint
ALTER TABLE "events" DROP CONSTRAINT "events_timeline_id_timelines_id_fk";
--> statement-breakpoint
ALTER TABLE "events" ALTER COLUMN "data" SET DATA TYPE json;
--> statement-breakpoint
-- What those two foreign keys did on a delete. It runs as the owner, since no other role may delete an event, and in
-- the timeline's org, since an org is deleted from outside it and the policy binds the owner too.
CREATE FUNCTION delete_timeline_rows() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
DECLARE
  callers_org text := coalesce(current_setting('farhand.org_id', true), '');
BEGIN
  PERFORM set_config('farhand.org_id', OLD.org_id::text, true);
  DELETE FROM public.events WHERE timeline_id = OLD.id;
  DELETE FROM public.reply_usage WHERE session_id = OLD.id;
  PERFORM set_config('farhand.org_id', callers_org, true);
  RETURN NULL;
END $$;
--> statement-breakpoint
REVOKE ALL ON FUNCTION delete_timeline_rows FROM PUBLIC;
CREATE TRIGGER delete_rows AFTER DELETE ON timelines FOR EACH ROW EXECUTE FUNCTION delete_timeline_rows();
