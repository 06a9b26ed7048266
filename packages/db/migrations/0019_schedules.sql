CREATE TABLE "firings" (
	"id" uuid NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"schedule_id" uuid NOT NULL,
	"state" text NOT NULL,
	"reason" text NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	"times" integer DEFAULT 1 NOT NULL,
	"by_hand" boolean DEFAULT false NOT NULL,
	"lost_sessions" integer DEFAULT 0 NOT NULL,
	"started_at" timestamp (3) with time zone,
	"session_id" uuid,
	"branch" text,
	"fate" text,
	"taken_up" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "firings_org_id_id_pk" PRIMARY KEY("org_id","id")
);
--> statement-breakpoint
ALTER TABLE "firings" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "schedules" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"owner_name" text NOT NULL,
	"token_id" uuid,
	"repo_id" uuid NOT NULL,
	"cron" text NOT NULL,
	"time_zone" text NOT NULL,
	"objective" text NOT NULL,
	"sealed_objective" text,
	"engine" text NOT NULL,
	"worktree" boolean NOT NULL,
	"model" text,
	"mode" text,
	"max_steps" integer NOT NULL,
	"max_minutes" integer NOT NULL,
	"next_at" timestamp (3) with time zone,
	"paused_because" text,
	"failures" integer DEFAULT 0 NOT NULL,
	"deleted_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "schedules" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "note" text;--> statement-breakpoint
ALTER TABLE "firings" ADD CONSTRAINT "firings_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "firings" ADD CONSTRAINT "firings_schedule_id_schedules_id_fk" FOREIGN KEY ("schedule_id") REFERENCES "public"."schedules"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "firings" ADD CONSTRAINT "firings_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "schedules" ADD CONSTRAINT "schedules_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "schedules" ADD CONSTRAINT "schedules_repo_id_repos_id_fk" FOREIGN KEY ("repo_id") REFERENCES "public"."repos"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "firings_one_open" ON "firings" USING btree ("schedule_id") WHERE state in ('waiting', 'running');--> statement-breakpoint
CREATE INDEX "firings_schedule_id_created_at_index" ON "firings" USING btree ("schedule_id","created_at");--> statement-breakpoint
CREATE INDEX "firings_session_id_index" ON "firings" USING btree ("session_id");--> statement-breakpoint
CREATE INDEX "schedules_org_id_index" ON "schedules" USING btree ("org_id");--> statement-breakpoint
CREATE INDEX "schedules_repo_id_index" ON "schedules" USING btree ("repo_id");--> statement-breakpoint
CREATE POLICY "org_isolation" ON "firings" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "schedules" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
ALTER TABLE "schedules" FORCE ROW LEVEL SECURITY;
ALTER TABLE "firings" FORCE ROW LEVEL SECURITY;
GRANT SELECT, INSERT, UPDATE, DELETE ON schedules, firings TO farhand_tenant;
