-- Every engine that a runner reported now says what it supports, with two more abilities.
-- The policy is lifted for this one statement, since the database's owner is in no org.
ALTER TABLE "runners" NO FORCE ROW LEVEL SECURITY;--> statement-breakpoint
UPDATE "runners" SET "engines" = (
	SELECT jsonb_agg(engine || jsonb_build_object('supports',
		'{"timeline": false, "activity": false, "resume": false, "fork": false, "follow": false, "pickUp": false}'::jsonb
		|| coalesce(engine -> 'supports', '{}')
		|| jsonb_build_object('interrupt', engine ->> 'name' IN ('claude', 'codex', 'gemini'), 'chat', engine ->> 'name' = 'claude')
	) ORDER BY place)
	FROM jsonb_array_elements("engines") WITH ORDINALITY AS listed (engine, place)
) WHERE "engines" <> '[]';--> statement-breakpoint
ALTER TABLE "runners" FORCE ROW LEVEL SECURITY;
