CREATE TABLE "workspaces" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"repo_id" uuid NOT NULL,
	"worktree" text NOT NULL,
	"changes" jsonb,
	"pull_request" jsonb,
	CONSTRAINT "workspaces_repo_id_worktree_pk" PRIMARY KEY("repo_id","worktree")
);
--> statement-breakpoint
ALTER TABLE "workspaces" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "changes" jsonb;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "changes" jsonb;--> statement-breakpoint
ALTER TABLE "workspaces" ADD CONSTRAINT "workspaces_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "workspaces" ADD CONSTRAINT "workspaces_repo_id_repos_id_fk" FOREIGN KEY ("repo_id") REFERENCES "public"."repos"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE POLICY "org_isolation" ON "workspaces" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
ALTER TABLE "workspaces" FORCE ROW LEVEL SECURITY;--> statement-breakpoint
GRANT SELECT, INSERT, UPDATE ON workspaces TO farhand_tenant;
