-- Roles belong to the whole cluster, so another database may have made them, even at this moment.
DO $$
DECLARE
  name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['farhand_tenant', 'farhand_identity'] LOOP
    BEGIN
      IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = name) THEN
        EXECUTE format('CREATE ROLE %I NOLOGIN NOSUPERUSER NOBYPASSRLS', name);
      END IF;
    EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
    END;
    -- From Postgres 16 a role's creator is its member, but may not act as it without this grant.
    IF NOT pg_has_role(name, CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END) THEN
      EXECUTE format('GRANT %I TO CURRENT_USER', name);
    END IF;
  END LOOP;
END $$;
--> statement-breakpoint
GRANT USAGE ON SCHEMA identity TO farhand_identity;
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA identity TO farhand_identity;
--> statement-breakpoint
GRANT USAGE ON SCHEMA public TO farhand_tenant;
GRANT SELECT, INSERT, UPDATE, DELETE ON asks, task_counters, chat_sessions, chat_turns, chats, notification_choices, notifications, push_subscriptions, repos, runners, runs, messages, reply_usage, screens, sessions, shares, timelines TO farhand_tenant;
-- These are never edited. An event goes only with its timeline, and an audit entry with its org.
GRANT SELECT, INSERT ON audit_log, events TO farhand_tenant;
--> statement-breakpoint
ALTER TABLE asks FORCE ROW LEVEL SECURITY;
ALTER TABLE task_counters FORCE ROW LEVEL SECURITY;
ALTER TABLE chat_sessions FORCE ROW LEVEL SECURITY;
ALTER TABLE chat_turns FORCE ROW LEVEL SECURITY;
ALTER TABLE chats FORCE ROW LEVEL SECURITY;
ALTER TABLE notification_choices FORCE ROW LEVEL SECURITY;
ALTER TABLE notifications FORCE ROW LEVEL SECURITY;
ALTER TABLE push_subscriptions FORCE ROW LEVEL SECURITY;
ALTER TABLE repos FORCE ROW LEVEL SECURITY;
ALTER TABLE runners FORCE ROW LEVEL SECURITY;
ALTER TABLE runs FORCE ROW LEVEL SECURITY;
ALTER TABLE messages FORCE ROW LEVEL SECURITY;
ALTER TABLE reply_usage FORCE ROW LEVEL SECURITY;
ALTER TABLE screens FORCE ROW LEVEL SECURITY;
ALTER TABLE sessions FORCE ROW LEVEL SECURITY;
ALTER TABLE audit_log FORCE ROW LEVEL SECURITY;
ALTER TABLE shares FORCE ROW LEVEL SECURITY;
ALTER TABLE events FORCE ROW LEVEL SECURITY;
ALTER TABLE timelines FORCE ROW LEVEL SECURITY;
--> statement-breakpoint
-- A prepared statement keeps its plan, and one made while events were few would go on reading them all.
CREATE FUNCTION stored_fingerprints(wanted uuid[]) RETURNS uuid[]
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
  RETURN array(SELECT fingerprint FROM public.events WHERE fingerprint = ANY (wanted));
END $$;
