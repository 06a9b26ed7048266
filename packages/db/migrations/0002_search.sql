GRANT SELECT, INSERT, DELETE ON search_backlog TO farhand_tenant;
GRANT SELECT, INSERT ON search_entries TO farhand_tenant;
ALTER TABLE search_backlog FORCE ROW LEVEL SECURITY;
ALTER TABLE search_entries FORCE ROW LEVEL SECURITY;
--> statement-breakpoint
-- A search looks in the index once for each segment, and would read a pending list each time.
CREATE INDEX search_entries_words ON search_entries USING gin (words) WITH (fastupdate = off);
--> statement-breakpoint
-- Postgres uses no index for @@ under a policy with a condition. So the function runs as the database's owner, whose
-- policy has none, and checks the org itself. Comparing as text keeps the planner from choosing the primary key.
CREATE POLICY owner_searches ON search_entries FOR SELECT TO pg_database_owner USING (true);
--> statement-breakpoint
CREATE FUNCTION search_matches(query tsquery) RETURNS TABLE (entry bigint, timeline_id uuid, seq integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
  RETURN QUERY
    SELECT e.position, e.timeline_id, e.seq FROM public.search_entries e
    WHERE e.words @@ query AND e.org_id::text = current_setting('farhand.org_id', true)
    ORDER BY e.position DESC;
END $$;
--> statement-breakpoint
REVOKE ALL ON FUNCTION search_matches FROM PUBLIC;
GRANT EXECUTE ON FUNCTION search_matches TO farhand_tenant;
