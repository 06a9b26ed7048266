CREATE TABLE "pending_writes" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"session_id" uuid NOT NULL,
	"id" uuid NOT NULL,
	"kind" text NOT NULL,
	"asked_by" jsonb NOT NULL,
	"asked_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "pending_writes_session_id_id_pk" PRIMARY KEY("session_id","id")
);
--> statement-breakpoint
ALTER TABLE "pending_writes" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "pending_writes" ADD CONSTRAINT "pending_writes_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "pending_writes" ADD CONSTRAINT "pending_writes_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE POLICY "org_isolation" ON "pending_writes" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
ALTER TABLE "pending_writes" FORCE ROW LEVEL SECURITY;--> statement-breakpoint
GRANT SELECT, INSERT, UPDATE, DELETE ON pending_writes TO farhand_tenant;
