DROP TABLE "savings";--> statement-breakpoint
CREATE TABLE "service_accounts" (
	"user_id" uuid PRIMARY KEY NOT NULL,
	"team_id" uuid NOT NULL,
	"name" text NOT NULL,
	"role" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "silences" (
	"scope" text NOT NULL,
	"key" text NOT NULL,
	"created_by" uuid NOT NULL,
	"until" timestamp with time zone NOT NULL,
	"reason" text NOT NULL,
	CONSTRAINT "silences_scope_key_pk" PRIMARY KEY("scope","key")
);
--> statement-breakpoint
CREATE TABLE "speculative_plans" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"team_id" uuid NOT NULL,
	"account_id" uuid NOT NULL,
	"created_by" uuid NOT NULL,
	"name" text NOT NULL,
	"deployment_id" uuid,
	"sealed_request" text,
	"result" jsonb
);
--> statement-breakpoint
CREATE TABLE "savings" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"team_id" uuid NOT NULL,
	"account_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"subject" text NOT NULL,
	"name" text NOT NULL,
	"deployment_id" uuid,
	"revision" integer,
	"evidence" jsonb NOT NULL,
	"action" jsonb,
	"no_action" text,
	"warnings" jsonb NOT NULL,
	"monthly" numeric,
	"currency" text,
	"quoted_at" timestamp with time zone NOT NULL,
	"since" timestamp with time zone,
	"dismissed_by" uuid,
	"run_id" uuid,
	"taken_at" timestamp with time zone
);
--> statement-breakpoint
ALTER TABLE "accounts" ADD COLUMN "reviewed_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "channels" ADD COLUMN "account_ids" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "channels" ADD COLUMN "tags" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "channels" ADD COLUMN "problem" jsonb;--> statement-breakpoint
ALTER TABLE "notifications" ADD COLUMN "alert" jsonb;--> statement-breakpoint
ALTER TABLE "tokens" ADD COLUMN "account_ids" jsonb;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "announced_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "subject" jsonb;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "acknowledged_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "acknowledged_by" uuid;--> statement-breakpoint
ALTER TABLE "nodes" ADD COLUMN "idle_since" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "following" jsonb;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "reason" jsonb;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "surge" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "upgrade" jsonb;--> statement-breakpoint
ALTER TABLE "service_accounts" ADD CONSTRAINT "service_accounts_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "service_accounts" ADD CONSTRAINT "service_accounts_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "silences" ADD CONSTRAINT "silences_created_by_users_id_fk" FOREIGN KEY ("created_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "speculative_plans" ADD CONSTRAINT "speculative_plans_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "speculative_plans" ADD CONSTRAINT "speculative_plans_account_id_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."accounts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "speculative_plans" ADD CONSTRAINT "speculative_plans_created_by_users_id_fk" FOREIGN KEY ("created_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "speculative_plans" ADD CONSTRAINT "speculative_plans_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "savings" ADD CONSTRAINT "savings_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "savings" ADD CONSTRAINT "savings_account_id_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."accounts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "savings" ADD CONSTRAINT "savings_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "savings" ADD CONSTRAINT "savings_dismissed_by_users_id_fk" FOREIGN KEY ("dismissed_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "savings" ADD CONSTRAINT "savings_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "service_accounts_name" ON "service_accounts" USING btree ("team_id",lower(name));--> statement-breakpoint
CREATE UNIQUE INDEX "savings_subject" ON "savings" USING btree ("account_id","kind","subject") WHERE taken_at is null;--> statement-breakpoint
CREATE INDEX "savings_team" ON "savings" USING btree ("team_id");--> statement-breakpoint
ALTER TABLE "alerts" ADD CONSTRAINT "alerts_acknowledged_by_users_id_fk" FOREIGN KEY ("acknowledged_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daily_usage" DROP COLUMN "missing_node_hours";--> statement-breakpoint
UPDATE "alerts" SET "announced_at" = "fired_at", "subject" = CASE WHEN "scope" = "team_id"::text THEN '{}' ELSE jsonb_build_object('accountId', "scope") END WHERE "fired_at" IS NOT NULL;
--> statement-breakpoint
UPDATE "node_requests" SET "request" = "request" || jsonb_build_object('wholePool', true, 'surge', "blueprint_id" <> 'ack-node-pool') FROM "deployments" WHERE "deployments"."id" = "deployment_id" AND "request" ->> 'kind' = 'roll';
--> statement-breakpoint
-- A volume's price could be learnt from its instance's bill. The right ones are learnt again.
DELETE FROM "unit_prices" WHERE "source" = 'bill' AND "item" IN ('essd_pl0', 'essd_flexpl', 'essd_pl1', 'essd_pl2', 'ptssd');
