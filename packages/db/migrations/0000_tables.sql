CREATE SCHEMA "identity";
--> statement-breakpoint
CREATE TABLE "asks" (
	"id" uuid NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"session_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"title" text NOT NULL,
	"detail" jsonb NOT NULL,
	"state" text DEFAULT 'open' NOT NULL,
	"number" integer,
	"answer" jsonb,
	"answered_by" jsonb,
	"note" text,
	"delivery" jsonb,
	"message_id" uuid,
	"now" boolean DEFAULT false NOT NULL,
	"blocked" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "asks_org_id_id_pk" PRIMARY KEY("org_id","id")
);
--> statement-breakpoint
ALTER TABLE "asks" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "task_counters" (
	"repo_id" uuid PRIMARY KEY NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"last" integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE "task_counters" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "chat_sessions" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"session_id" uuid NOT NULL,
	"chat_id" uuid NOT NULL,
	CONSTRAINT "chat_sessions_session_id_chat_id_pk" PRIMARY KEY("session_id","chat_id")
);
--> statement-breakpoint
ALTER TABLE "chat_sessions" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "chat_turns" (
	"id" uuid NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"chat_id" uuid NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "chat_turns_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"text" text NOT NULL,
	"steps" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"stop_requested" boolean DEFAULT false NOT NULL,
	"done" boolean DEFAULT false NOT NULL,
	CONSTRAINT "chat_turns_chat_id_id_pk" PRIMARY KEY("chat_id","id")
);
--> statement-breakpoint
ALTER TABLE "chat_turns" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "chats" (
	"id" uuid PRIMARY KEY NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"title" text,
	"repo_id" uuid,
	"session_id" uuid,
	"shell_allowed" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "chats" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "identity"."accounts" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"account_id" text NOT NULL,
	"provider_id" text NOT NULL,
	"access_token" text,
	"refresh_token" text,
	"id_token" text,
	"access_token_expires_at" timestamp (3) with time zone,
	"refresh_token_expires_at" timestamp (3) with time zone,
	"scope" text,
	"password" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "identity"."api_tokens" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"member_id" uuid NOT NULL,
	"name" text NOT NULL,
	"hash" text NOT NULL,
	"read_only" boolean DEFAULT false NOT NULL,
	"expires_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "api_tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "identity"."device_logins" (
	"hash" text PRIMARY KEY NOT NULL,
	"user_code" text NOT NULL,
	"name" text NOT NULL,
	"member_id" uuid,
	"token_expires_at" timestamp (3) with time zone,
	"expires_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "device_logins_userCode_unique" UNIQUE("user_code")
);
--> statement-breakpoint
CREATE TABLE "identity"."invitations" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid NOT NULL,
	"inviter_id" uuid NOT NULL,
	"role" text NOT NULL,
	"note" text,
	"hash" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "invitations_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "identity"."members" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"role" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "members_userId_orgId_unique" UNIQUE("user_id","org_id")
);
--> statement-breakpoint
CREATE TABLE "identity"."orgs" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"retention_days" integer,
	"quotas" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "identity"."runner_secrets" (
	"runner_id" uuid PRIMARY KEY NOT NULL,
	"org_id" uuid NOT NULL,
	"hash" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "identity"."sign_ins" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"org_id" uuid,
	"token_id" uuid,
	"token" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"ip_address" text,
	"user_agent" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "sign_ins_token_unique" UNIQUE("token")
);
--> statement-breakpoint
CREATE TABLE "identity"."users" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"email" text NOT NULL,
	"email_verified" boolean DEFAULT false NOT NULL,
	"image" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "users_email_unique" UNIQUE("email")
);
--> statement-breakpoint
CREATE TABLE "identity"."verifications" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"identifier" text NOT NULL,
	"value" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "notification_choices" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"kinds" jsonb NOT NULL,
	CONSTRAINT "notification_choices_org_id_user_id_pk" PRIMARY KEY("org_id","user_id")
);
--> statement-breakpoint
ALTER TABLE "notification_choices" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "notifications" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"subscription_id" uuid NOT NULL,
	"key" text NOT NULL,
	"kind" text NOT NULL,
	"title" text NOT NULL,
	"body" text NOT NULL,
	"session_id" uuid,
	"ask_id" uuid,
	"state" text DEFAULT 'pending' NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "notifications_subscriptionId_key_unique" UNIQUE("subscription_id","key")
);
--> statement-breakpoint
ALTER TABLE "notifications" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "push_subscriptions" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"endpoint" text NOT NULL,
	"keys" jsonb NOT NULL,
	"renewed_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "push_subscriptions_orgId_endpoint_unique" UNIQUE("org_id","endpoint")
);
--> statement-breakpoint
ALTER TABLE "push_subscriptions" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "repos" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"runner_id" uuid NOT NULL,
	"path" text NOT NULL,
	"name" text NOT NULL,
	"engine" text NOT NULL,
	"choices" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"removed_at" timestamp (3) with time zone,
	CONSTRAINT "repos_runnerId_path_unique" UNIQUE("runner_id","path")
);
--> statement-breakpoint
ALTER TABLE "repos" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "runners" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"name" text NOT NULL,
	"link_version" integer,
	"engines" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"last_seen_at" timestamp (3) with time zone,
	"revoked_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "runners" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "runs" (
	"id" uuid NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"owner_name" text NOT NULL,
	"session_id" uuid NOT NULL,
	"chat_id" uuid,
	"title" text NOT NULL,
	"state" text DEFAULT 'running' NOT NULL,
	"reason" text NOT NULL,
	"paused" boolean DEFAULT false NOT NULL,
	"verified" boolean DEFAULT false NOT NULL,
	"steps" integer DEFAULT 1 NOT NULL,
	"max_steps" integer NOT NULL,
	"prompt" text NOT NULL,
	"message_id" uuid,
	"failure" text,
	"failure_repeats" integer DEFAULT 0 NOT NULL,
	"deadline_at" timestamp (3) with time zone NOT NULL,
	"waiting_since" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "runs_org_id_id_pk" PRIMARY KEY("org_id","id")
);
--> statement-breakpoint
ALTER TABLE "runs" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "messages" (
	"id" uuid NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"session_id" uuid NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "messages_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"sender_id" uuid NOT NULL,
	"sender_name" text NOT NULL,
	"origin" text NOT NULL,
	"text" text NOT NULL,
	"now" boolean NOT NULL,
	"ask_ids" uuid[],
	"state" text DEFAULT 'queued' NOT NULL,
	"reason" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"changed_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "messages_org_id_id_pk" PRIMARY KEY("org_id","id")
);
--> statement-breakpoint
ALTER TABLE "messages" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "reply_usage" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"session_id" uuid NOT NULL,
	"reply_id" text NOT NULL,
	"model" text,
	"at" timestamp (3) with time zone NOT NULL,
	"input" bigint NOT NULL,
	"output" bigint NOT NULL,
	"cache_read" bigint NOT NULL,
	"cache_write" bigint NOT NULL,
	CONSTRAINT "reply_usage_session_id_reply_id_pk" PRIMARY KEY("session_id","reply_id")
);
--> statement-breakpoint
ALTER TABLE "reply_usage" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "screens" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"session_id" uuid NOT NULL,
	"text" text NOT NULL,
	"captured_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "screens_session_id_pk" PRIMARY KEY("session_id")
);
--> statement-breakpoint
ALTER TABLE "screens" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "sessions" (
	"id" uuid PRIMARY KEY NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"started_by" jsonb,
	"runner_id" uuid NOT NULL,
	"repo_id" uuid NOT NULL,
	"engine" text NOT NULL,
	"launch" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"is_primary" boolean DEFAULT false NOT NULL,
	"promoted" boolean DEFAULT false NOT NULL,
	"watching" boolean DEFAULT false NOT NULL,
	"state" text DEFAULT 'starting' NOT NULL,
	"activity" text DEFAULT 'unknown' NOT NULL,
	"hold" text,
	"key_at" bigint DEFAULT 0 NOT NULL,
	"title" text,
	"name" text,
	"pinned" boolean DEFAULT false NOT NULL,
	"archived" boolean DEFAULT false NOT NULL,
	"last_line" text,
	"branch" text,
	"setting_up" boolean DEFAULT false NOT NULL,
	"successor_id" uuid,
	"shelf" text GENERATED ALWAYS AS (case when state <> 'ended' then null when archived then 'archived' when end_reason in ('idle', 'lost') and successor_id is null and not watching then 'interrupted' when pinned then 'pinned' else 'ended' end) STORED,
	"end_reason" text,
	"end_detail" text,
	"pid" integer,
	"cwd" text,
	"conversation_id" text,
	"continuity" text,
	"usage" jsonb DEFAULT '{"input":0,"output":0,"cacheRead":0,"cacheWrite":0}'::jsonb NOT NULL,
	"cursors" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"last_active_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"used_at" timestamp (3) with time zone,
	"ended_at" timestamp (3) with time zone
);
--> statement-breakpoint
ALTER TABLE "sessions" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "audit_log" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"actor" jsonb,
	"action" text NOT NULL,
	"target_id" uuid,
	"detail" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "audit_log" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "shares" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"session_id" uuid,
	"repo_id" uuid,
	"access" text NOT NULL,
	CONSTRAINT "shares_sessionId_userId_unique" UNIQUE("session_id","user_id"),
	CONSTRAINT "shares_repoId_userId_unique" UNIQUE("repo_id","user_id"),
	CONSTRAINT "shares_one_thing" CHECK (num_nonnulls(session_id, repo_id) = 1)
);
--> statement-breakpoint
ALTER TABLE "shares" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "events" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"timeline_id" uuid NOT NULL,
	"seq" integer NOT NULL,
	"fingerprint" uuid NOT NULL,
	"type" text NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"data" jsonb NOT NULL,
	CONSTRAINT "events_timeline_id_seq_pk" PRIMARY KEY("timeline_id","seq"),
	CONSTRAINT "events_fingerprint_unique" UNIQUE("fingerprint")
);
--> statement-breakpoint
ALTER TABLE "events" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "search_backlog" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"id" bigint GENERATED ALWAYS AS IDENTITY (sequence name "search_backlog_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"timeline_id" uuid NOT NULL,
	"first_seq" integer NOT NULL,
	"last_seq" integer NOT NULL,
	"size" integer NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "search_backlog_org_id_id_pk" PRIMARY KEY("org_id","id")
);
--> statement-breakpoint
ALTER TABLE "search_backlog" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "search_entries" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"position" bigint NOT NULL,
	"timeline_id" uuid NOT NULL,
	"seq" integer NOT NULL,
	"words" "tsvector" NOT NULL,
	CONSTRAINT "search_entries_org_id_position_pk" PRIMARY KEY("org_id","position")
);
--> statement-breakpoint
ALTER TABLE "search_entries" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "timelines" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"head" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
ALTER TABLE "timelines" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "asks" ADD CONSTRAINT "asks_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "asks" ADD CONSTRAINT "asks_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "task_counters" ADD CONSTRAINT "task_counters_repo_id_repos_id_fk" FOREIGN KEY ("repo_id") REFERENCES "public"."repos"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "task_counters" ADD CONSTRAINT "task_counters_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "chat_sessions" ADD CONSTRAINT "chat_sessions_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "chat_sessions" ADD CONSTRAINT "chat_sessions_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "chat_sessions" ADD CONSTRAINT "chat_sessions_chat_id_chats_id_fk" FOREIGN KEY ("chat_id") REFERENCES "public"."chats"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "chat_turns" ADD CONSTRAINT "chat_turns_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "chat_turns" ADD CONSTRAINT "chat_turns_chat_id_chats_id_fk" FOREIGN KEY ("chat_id") REFERENCES "public"."chats"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "chats" ADD CONSTRAINT "chats_id_timelines_id_fk" FOREIGN KEY ("id") REFERENCES "public"."timelines"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "chats" ADD CONSTRAINT "chats_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "chats" ADD CONSTRAINT "chats_repo_id_repos_id_fk" FOREIGN KEY ("repo_id") REFERENCES "public"."repos"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "chats" ADD CONSTRAINT "chats_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."accounts" ADD CONSTRAINT "accounts_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "identity"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."api_tokens" ADD CONSTRAINT "api_tokens_member_id_members_id_fk" FOREIGN KEY ("member_id") REFERENCES "identity"."members"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."device_logins" ADD CONSTRAINT "device_logins_member_id_members_id_fk" FOREIGN KEY ("member_id") REFERENCES "identity"."members"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."invitations" ADD CONSTRAINT "invitations_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."invitations" ADD CONSTRAINT "invitations_inviter_id_members_id_fk" FOREIGN KEY ("inviter_id") REFERENCES "identity"."members"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."members" ADD CONSTRAINT "members_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."members" ADD CONSTRAINT "members_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "identity"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."runner_secrets" ADD CONSTRAINT "runner_secrets_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."sign_ins" ADD CONSTRAINT "sign_ins_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "identity"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."sign_ins" ADD CONSTRAINT "sign_ins_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "identity"."sign_ins" ADD CONSTRAINT "sign_ins_token_id_api_tokens_id_fk" FOREIGN KEY ("token_id") REFERENCES "identity"."api_tokens"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "notification_choices" ADD CONSTRAINT "notification_choices_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "notifications" ADD CONSTRAINT "notifications_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "notifications" ADD CONSTRAINT "notifications_subscription_id_push_subscriptions_id_fk" FOREIGN KEY ("subscription_id") REFERENCES "public"."push_subscriptions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "push_subscriptions" ADD CONSTRAINT "push_subscriptions_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "repos" ADD CONSTRAINT "repos_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "repos" ADD CONSTRAINT "repos_runner_id_runners_id_fk" FOREIGN KEY ("runner_id") REFERENCES "public"."runners"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runners" ADD CONSTRAINT "runners_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_chat_id_chats_id_fk" FOREIGN KEY ("chat_id") REFERENCES "public"."chats"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "messages" ADD CONSTRAINT "messages_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "messages" ADD CONSTRAINT "messages_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reply_usage" ADD CONSTRAINT "reply_usage_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "screens" ADD CONSTRAINT "screens_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "screens" ADD CONSTRAINT "screens_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_id_timelines_id_fk" FOREIGN KEY ("id") REFERENCES "public"."timelines"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_runner_id_runners_id_fk" FOREIGN KEY ("runner_id") REFERENCES "public"."runners"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_repo_id_repos_id_fk" FOREIGN KEY ("repo_id") REFERENCES "public"."repos"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "audit_log" ADD CONSTRAINT "audit_log_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shares" ADD CONSTRAINT "shares_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shares" ADD CONSTRAINT "shares_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "public"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shares" ADD CONSTRAINT "shares_repo_id_repos_id_fk" FOREIGN KEY ("repo_id") REFERENCES "public"."repos"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "events" ADD CONSTRAINT "events_timeline_id_timelines_id_fk" FOREIGN KEY ("timeline_id") REFERENCES "public"."timelines"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "search_backlog" ADD CONSTRAINT "search_backlog_timeline_id_timelines_id_fk" FOREIGN KEY ("timeline_id") REFERENCES "public"."timelines"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "search_entries" ADD CONSTRAINT "search_entries_timeline_id_timelines_id_fk" FOREIGN KEY ("timeline_id") REFERENCES "public"."timelines"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "timelines" ADD CONSTRAINT "timelines_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "asks_session_id_index" ON "asks" USING btree ("session_id");--> statement-breakpoint
CREATE INDEX "asks_unfinished_tasks" ON "asks" USING btree ("org_id","session_id") WHERE number is not null and (state = 'open' or delivery ->> 'state' <> 'delivered');--> statement-breakpoint
CREATE INDEX "asks_open" ON "asks" USING btree ("org_id","created_at") WHERE state = 'open';--> statement-breakpoint
CREATE INDEX "chat_turns_open" ON "chat_turns" USING btree ("org_id","chat_id") WHERE not done;--> statement-breakpoint
CREATE INDEX "chats_owner_id_created_at_id_index" ON "chats" USING btree ("owner_id","created_at","id");--> statement-breakpoint
CREATE INDEX "accounts_user_id_index" ON "identity"."accounts" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "sign_ins_user_id_index" ON "identity"."sign_ins" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "verifications_identifier_index" ON "identity"."verifications" USING btree ("identifier");--> statement-breakpoint
CREATE INDEX "notifications_pending" ON "notifications" USING btree ("org_id","due_at") WHERE state = 'pending';--> statement-breakpoint
CREATE INDEX "push_subscriptions_user_id_index" ON "push_subscriptions" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "runners_org_id_owner_id_index" ON "runners" USING btree ("org_id","owner_id");--> statement-breakpoint
CREATE UNIQUE INDEX "runs_one_active" ON "runs" USING btree ("session_id") WHERE state in ('running', 'waiting');--> statement-breakpoint
CREATE INDEX "runs_session_id_created_at_index" ON "runs" USING btree ("session_id","created_at");--> statement-breakpoint
CREATE UNIQUE INDEX "messages_one_writer" ON "messages" USING btree ("session_id") WHERE state = 'delivering';--> statement-breakpoint
CREATE INDEX "messages_session_id_state_position_index" ON "messages" USING btree ("session_id","state","position");--> statement-breakpoint
CREATE INDEX "reply_usage_org_id_at_index" ON "reply_usage" USING btree ("org_id","at");--> statement-breakpoint
CREATE UNIQUE INDEX "sessions_one_primary" ON "sessions" USING btree ("repo_id") WHERE is_primary and state <> 'ended';--> statement-breakpoint
CREATE INDEX "sessions_not_ended" ON "sessions" USING btree ("org_id","runner_id") WHERE state <> 'ended';--> statement-breakpoint
CREATE INDEX "sessions_owner_id_created_at_id_index" ON "sessions" USING btree ("owner_id","created_at","id");--> statement-breakpoint
CREATE INDEX "sessions_owner_id_shelf_ended_at_id_index" ON "sessions" USING btree ("owner_id","shelf","ended_at","id");--> statement-breakpoint
CREATE INDEX "sessions_repo_id_shelf_ended_at_id_index" ON "sessions" USING btree ("repo_id","shelf","ended_at","id");--> statement-breakpoint
CREATE INDEX "audit_log_org_id_created_at_id_index" ON "audit_log" USING btree ("org_id","created_at","id");--> statement-breakpoint
CREATE INDEX "shares_user_id_index" ON "shares" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "search_entries_timeline_id_index" ON "search_entries" USING btree ("timeline_id");--> statement-breakpoint
CREATE POLICY "org_isolation" ON "asks" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "task_counters" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "chat_sessions" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "chat_turns" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "chats" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "notification_choices" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "notifications" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "push_subscriptions" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "repos" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "runners" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "runs" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "messages" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "reply_usage" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "screens" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "sessions" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "audit_log" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "shares" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "events" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "search_backlog" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "search_entries" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "timelines" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);