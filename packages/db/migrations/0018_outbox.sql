CREATE TABLE "bot_accounts" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"bot_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"token_id" uuid,
	"external_id" text NOT NULL,
	"conversation_id" text NOT NULL,
	"name" text NOT NULL,
	"time_zone" text NOT NULL,
	"chat_id" uuid,
	"relayed_seq" integer DEFAULT 0 NOT NULL,
	"problem" jsonb,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "bot_accounts_botId_userId_unique" UNIQUE("bot_id","user_id"),
	CONSTRAINT "bot_accounts_botId_externalId_unique" UNIQUE("bot_id","external_id")
);
--> statement-breakpoint
ALTER TABLE "bot_accounts" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "bot_link_codes" (
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"bot_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"token_id" uuid,
	"hash" text PRIMARY KEY NOT NULL,
	"time_zone" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "bot_link_codes_botId_userId_unique" UNIQUE("bot_id","user_id")
);
--> statement-breakpoint
ALTER TABLE "bot_link_codes" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "bot_messages" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"account_id" uuid NOT NULL,
	"key" text NOT NULL,
	"external_id" text NOT NULL,
	"shown" text NOT NULL,
	"session_id" uuid,
	"ask_id" uuid,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "bot_messages_accountId_key_unique" UNIQUE("account_id","key")
);
--> statement-breakpoint
ALTER TABLE "bot_messages" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "bot_updates" (
	"id" uuid PRIMARY KEY NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"bot_id" uuid NOT NULL,
	"queue_id" uuid NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "bot_updates_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"sealed" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "bot_updates" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "bots" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"app" text NOT NULL,
	"external_id" text NOT NULL,
	"name" text NOT NULL,
	"url" text NOT NULL,
	"sealed_tokens" text NOT NULL,
	"problem" jsonb,
	"held_by" uuid,
	"held_until" timestamp (3) with time zone,
	"connected_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "bots_orgId_app_unique" UNIQUE("org_id","app"),
	CONSTRAINT "bots_app_externalId_unique" UNIQUE("app","external_id")
);
--> statement-breakpoint
ALTER TABLE "bots" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "outbox" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "outbox_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"channel" text NOT NULL,
	"subscription_id" uuid,
	"webhook_id" uuid,
	"account_id" uuid,
	"recipient_id" uuid GENERATED ALWAYS AS (coalesce(subscription_id, webhook_id, account_id)) STORED NOT NULL,
	"key" text NOT NULL,
	"content" jsonb NOT NULL,
	"session_id" uuid,
	"state" text DEFAULT 'pending' NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL,
	"note" text,
	"due_at" timestamp (3) with time zone NOT NULL,
	"claimed_until" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "outbox_recipientId_key_unique" UNIQUE("recipient_id","key")
);
--> statement-breakpoint
ALTER TABLE "outbox" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "webhooks" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"org_id" uuid DEFAULT nullif(current_setting('farhand.org_id', true), '')::uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"token_id" uuid,
	"sealed" text NOT NULL,
	"events" text[] NOT NULL,
	"stopped_because" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "webhooks" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "notification_choices" ADD COLUMN "slack" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "notification_choices" ADD COLUMN "telegram" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "bot_accounts" ADD CONSTRAINT "bot_accounts_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bot_accounts" ADD CONSTRAINT "bot_accounts_bot_id_bots_id_fk" FOREIGN KEY ("bot_id") REFERENCES "public"."bots"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bot_accounts" ADD CONSTRAINT "bot_accounts_token_id_api_tokens_id_fk" FOREIGN KEY ("token_id") REFERENCES "identity"."api_tokens"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bot_accounts" ADD CONSTRAINT "bot_accounts_chat_id_chats_id_fk" FOREIGN KEY ("chat_id") REFERENCES "public"."chats"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bot_link_codes" ADD CONSTRAINT "bot_link_codes_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bot_link_codes" ADD CONSTRAINT "bot_link_codes_bot_id_bots_id_fk" FOREIGN KEY ("bot_id") REFERENCES "public"."bots"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bot_link_codes" ADD CONSTRAINT "bot_link_codes_token_id_api_tokens_id_fk" FOREIGN KEY ("token_id") REFERENCES "identity"."api_tokens"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bot_messages" ADD CONSTRAINT "bot_messages_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bot_messages" ADD CONSTRAINT "bot_messages_account_id_bot_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."bot_accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bot_updates" ADD CONSTRAINT "bot_updates_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bot_updates" ADD CONSTRAINT "bot_updates_bot_id_bots_id_fk" FOREIGN KEY ("bot_id") REFERENCES "public"."bots"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bots" ADD CONSTRAINT "bots_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "outbox" ADD CONSTRAINT "outbox_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "outbox" ADD CONSTRAINT "outbox_subscription_id_push_subscriptions_id_fk" FOREIGN KEY ("subscription_id") REFERENCES "public"."push_subscriptions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "outbox" ADD CONSTRAINT "outbox_webhook_id_webhooks_id_fk" FOREIGN KEY ("webhook_id") REFERENCES "public"."webhooks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "outbox" ADD CONSTRAINT "outbox_account_id_bot_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."bot_accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "webhooks" ADD CONSTRAINT "webhooks_org_id_orgs_id_fk" FOREIGN KEY ("org_id") REFERENCES "identity"."orgs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "bot_accounts_user_id_index" ON "bot_accounts" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "bot_messages_account_id_external_id_index" ON "bot_messages" USING btree ("account_id","external_id");--> statement-breakpoint
CREATE INDEX "bot_messages_ask_id_index" ON "bot_messages" USING btree ("ask_id");--> statement-breakpoint
CREATE INDEX "bot_updates_queue_id_position_index" ON "bot_updates" USING btree ("queue_id","position");--> statement-breakpoint
CREATE INDEX "bot_updates_org_id_created_at_index" ON "bot_updates" USING btree ("org_id","created_at");--> statement-breakpoint
CREATE INDEX "outbox_pending" ON "outbox" USING btree ("org_id","recipient_id","position") WHERE state = 'pending';--> statement-breakpoint
CREATE INDEX "outbox_org_id_due_at_index" ON "outbox" USING btree ("org_id","due_at");--> statement-breakpoint
CREATE INDEX "outbox_subscription_id_index" ON "outbox" USING btree ("subscription_id");--> statement-breakpoint
CREATE INDEX "outbox_webhook_id_position_index" ON "outbox" USING btree ("webhook_id","position");--> statement-breakpoint
CREATE INDEX "outbox_account_id_index" ON "outbox" USING btree ("account_id");--> statement-breakpoint
CREATE INDEX "webhooks_org_id_owner_id_index" ON "webhooks" USING btree ("org_id","owner_id");--> statement-breakpoint
CREATE POLICY "org_isolation" ON "bot_accounts" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "bot_link_codes" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "bot_messages" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "bot_updates" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "bots" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "outbox" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "org_isolation" ON "webhooks" AS PERMISSIVE FOR ALL TO public USING (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid) WITH CHECK (org_id = nullif(current_setting('farhand.org_id', true), '')::uuid);--> statement-breakpoint
-- The policy binds the owner too, and this reads every org.
ALTER TABLE notifications NO FORCE ROW LEVEL SECURITY;
INSERT INTO outbox (id, org_id, channel, subscription_id, key, content, session_id, state, failures, due_at, created_at)
SELECT id, org_id, 'push', subscription_id, key,
  jsonb_strip_nulls(jsonb_build_object('kind', kind, 'title', title, 'body', body, 'askId', ask_id)),
  session_id, state, failures, due_at, least(due_at, now())
FROM notifications ORDER BY due_at;
DROP TABLE notifications;
--> statement-breakpoint
ALTER TABLE "bots" FORCE ROW LEVEL SECURITY;
ALTER TABLE "bot_link_codes" FORCE ROW LEVEL SECURITY;
ALTER TABLE "bot_accounts" FORCE ROW LEVEL SECURITY;
ALTER TABLE "bot_updates" FORCE ROW LEVEL SECURITY;
ALTER TABLE "bot_messages" FORCE ROW LEVEL SECURITY;
ALTER TABLE "webhooks" FORCE ROW LEVEL SECURITY;
ALTER TABLE "outbox" FORCE ROW LEVEL SECURITY;
GRANT SELECT, INSERT, UPDATE, DELETE ON bots, bot_link_codes, bot_accounts, bot_updates, bot_messages, webhooks, outbox TO farhand_tenant;
