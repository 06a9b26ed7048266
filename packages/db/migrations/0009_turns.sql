CREATE TABLE "turns" (
	"id" uuid NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"session_id" uuid NOT NULL,
	"message_id" uuid,
	"start_seq" bigint NOT NULL,
	"end_seq" bigint,
	"outcome" text,
	"error" jsonb,
	"started_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone,
	CONSTRAINT "turns_session_id_id_pk" PRIMARY KEY("session_id","id")
);
--> statement-breakpoint
ALTER TABLE "turns" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "waits" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "messages" ADD COLUMN "not_before" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "messages" ADD COLUMN "turn_id" uuid;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "program" text;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "turn_id" uuid;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "last_turn" jsonb;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "seen_by" uuid[] DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "readings" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "turns" ADD CONSTRAINT "turns_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "turns" ADD CONSTRAINT "turns_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "turns_session_id_start_seq_index" ON "turns" USING btree ("session_id","start_seq");--> statement-breakpoint
CREATE POLICY "org_isolation" ON "turns" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
ALTER TABLE "turns" FORCE ROW LEVEL SECURITY;--> statement-breakpoint
GRANT SELECT, INSERT, UPDATE ON turns TO farhand_tenant;--> statement-breakpoint
-- No runner so far can change a model or a mode. The policy is lifted for one statement, since the owner is in no org.
ALTER TABLE "runners" NO FORCE ROW LEVEL SECURITY;--> statement-breakpoint
UPDATE "runners" SET "engines" = (
	SELECT jsonb_agg(jsonb_set(engine, '{supports}', (engine -> 'supports') || '{"changeModel": false, "changeMode": false}') ORDER BY place)
	FROM jsonb_array_elements("engines") WITH ORDINALITY AS listed (engine, place)
) WHERE "engines" <> '[]';--> statement-breakpoint
ALTER TABLE "runners" FORCE ROW LEVEL SECURITY;
