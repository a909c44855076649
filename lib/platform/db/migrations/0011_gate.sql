CREATE TABLE "job_charges" (
	"team_id" uuid NOT NULL,
	"deployment_id" uuid NOT NULL,
	"day" date NOT NULL,
	"member_id" uuid,
	"cost_centre_id" uuid,
	"currency" text NOT NULL,
	"sandbox" boolean NOT NULL,
	"billed" numeric NOT NULL,
	"estimate" numeric NOT NULL,
	"hourly" numeric NOT NULL,
	"hours" double precision
);
--> statement-breakpoint
CREATE TABLE "purchases" (
	"deployment_id" uuid NOT NULL,
	"day" date NOT NULL,
	"currency" text NOT NULL,
	"amount" numeric NOT NULL
);
--> statement-breakpoint
CREATE TABLE "reservations" (
	"id" uuid PRIMARY KEY NOT NULL,
	"deployment_id" uuid NOT NULL,
	"member_id" uuid,
	"cost_centre_id" uuid,
	"currency" text NOT NULL,
	"hourly" numeric NOT NULL,
	"hours" double precision,
	"upfront" numeric NOT NULL,
	"beyond_limits" boolean NOT NULL
);
--> statement-breakpoint
CREATE TABLE "cloud_calls" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"team_id" uuid NOT NULL,
	"deployment_id" uuid NOT NULL,
	"created_by" uuid NOT NULL,
	"call" jsonb NOT NULL,
	"sealed_secrets" text,
	"started_at" timestamp with time zone,
	"finished_at" timestamp with time zone,
	"result" jsonb,
	"problem" jsonb
);
--> statement-breakpoint
CREATE TABLE "node_requests" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"deployment_id" uuid NOT NULL,
	"created_by" uuid NOT NULL,
	"request" jsonb NOT NULL,
	"summary" jsonb NOT NULL,
	"reasons" jsonb NOT NULL,
	"revision" integer NOT NULL,
	"closed_at" timestamp with time zone
);
--> statement-breakpoint
ALTER TABLE "idempotency_keys" ADD COLUMN "problem" jsonb;--> statement-breakpoint
ALTER TABLE "fleets" ADD COLUMN "revision" integer;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "user_ids" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "size_prices" jsonb;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "stale_state" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "budget_hold" jsonb;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "size_prices_before" jsonb;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "size_prices" jsonb;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "price_scaled_back" jsonb;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "standing" jsonb;--> statement-breakpoint
ALTER TABLE "batch_jobs" ADD COLUMN "member_id" uuid;--> statement-breakpoint
ALTER TABLE "batch_jobs" ADD COLUMN "cost_centre_id" uuid;--> statement-breakpoint
ALTER TABLE "batch_jobs" ADD COLUMN "minutes" integer;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "queue" text;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "awaits_call" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "workloads" ADD COLUMN "charged_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "job_charges" ADD CONSTRAINT "job_charges_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "job_charges" ADD CONSTRAINT "job_charges_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "job_charges" ADD CONSTRAINT "job_charges_member_id_users_id_fk" FOREIGN KEY ("member_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "job_charges" ADD CONSTRAINT "job_charges_cost_centre_id_cost_centres_id_fk" FOREIGN KEY ("cost_centre_id") REFERENCES "public"."cost_centres"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "purchases" ADD CONSTRAINT "purchases_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reservations" ADD CONSTRAINT "reservations_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reservations" ADD CONSTRAINT "reservations_member_id_users_id_fk" FOREIGN KEY ("member_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reservations" ADD CONSTRAINT "reservations_cost_centre_id_cost_centres_id_fk" FOREIGN KEY ("cost_centre_id") REFERENCES "public"."cost_centres"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cloud_calls" ADD CONSTRAINT "cloud_calls_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cloud_calls" ADD CONSTRAINT "cloud_calls_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cloud_calls" ADD CONSTRAINT "cloud_calls_created_by_users_id_fk" FOREIGN KEY ("created_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "node_requests" ADD CONSTRAINT "node_requests_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "node_requests" ADD CONSTRAINT "node_requests_created_by_users_id_fk" FOREIGN KEY ("created_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "job_charges_team" ON "job_charges" USING btree ("team_id","day");--> statement-breakpoint
CREATE INDEX "job_charges_deployment" ON "job_charges" USING btree ("deployment_id","day");--> statement-breakpoint
CREATE INDEX "purchases_day" ON "purchases" USING btree ("day");--> statement-breakpoint
CREATE INDEX "cloud_calls_deployment" ON "cloud_calls" USING btree ("deployment_id","finished_at");--> statement-breakpoint
CREATE INDEX "node_requests_deployment" ON "node_requests" USING btree ("deployment_id");--> statement-breakpoint
ALTER TABLE "batch_jobs" ADD CONSTRAINT "batch_jobs_member_id_users_id_fk" FOREIGN KEY ("member_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "batch_jobs" ADD CONSTRAINT "batch_jobs_cost_centre_id_cost_centres_id_fk" FOREIGN KEY ("cost_centre_id") REFERENCES "public"."cost_centres"("id") ON DELETE no action ON UPDATE no action;
--> statement-breakpoint
-- A standing approval is now for one revision's machines. A schedule's is for those that run.
UPDATE "deployments" SET "schedule" = "schedule" || jsonb_build_object('revision', coalesce("applied_revision", 1)) WHERE "schedule" IS NOT NULL;--> statement-breakpoint
-- A scale-back's is for those that ran before the scaling, since what it goes back to was never judged.
UPDATE "deployments" SET "scale_back" = "scale_back" || jsonb_build_object('revision', coalesce((
  SELECT "revisions"."follows" FROM "runs" JOIN "revisions" ON ("revisions"."deployment_id", "revisions"."number") = ("runs"."deployment_id", "runs"."revision")
  WHERE "runs"."deployment_id" = "deployments"."id" AND "runs"."until" IS NOT NULL AND "runs"."confirmed_at" IS NOT NULL
  ORDER BY "runs"."number" DESC LIMIT 1), "applied_revision")) WHERE "scale_back" IS NOT NULL;
--> statement-breakpoint
-- A refusal now names its budget. Those that are stored do not know which it was.
UPDATE "runs" SET "failure" = replace(replace("failure"::text, '"code": "budgetExhausted"', '"code": "unnamedBudgetSpent"'), '"params": {"to": ', '"params": {"named": "unknown", "to": ')::jsonb
  WHERE "failure" ->> 'reason' = 'blocked';
