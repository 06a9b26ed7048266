-- Every engine that a runner has reported so far runs in a terminal. The policy is lifted for one statement, since the owner is in no org.
ALTER TABLE "runners" NO FORCE ROW LEVEL SECURITY;--> statement-breakpoint
UPDATE "runners" SET "engines" = (
	SELECT jsonb_agg(jsonb_set(engine, '{supports,terminal}', 'true') ORDER BY place)
	FROM jsonb_array_elements("engines") WITH ORDINALITY AS listed (engine, place)
) WHERE "engines" <> '[]';--> statement-breakpoint
ALTER TABLE "runners" FORCE ROW LEVEL SECURITY;
