CREATE TABLE "alerts" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"team_id" uuid NOT NULL,
	"scope" text NOT NULL,
	"key" text NOT NULL,
	"kind" text NOT NULL,
	"deployment_id" uuid,
	"sandbox" boolean NOT NULL,
	"params" jsonb NOT NULL,
	"since" timestamp with time zone NOT NULL,
	"fired_at" timestamp with time zone,
	"resolved_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "bill_days" (
	"account_id" uuid NOT NULL,
	"day" date NOT NULL,
	"read_at" timestamp with time zone NOT NULL,
	CONSTRAINT "bill_days_account_id_day_pk" PRIMARY KEY("account_id","day")
);
--> statement-breakpoint
CREATE TABLE "bill_lines" (
	"team_id" uuid NOT NULL,
	"account_id" uuid NOT NULL,
	"day" date NOT NULL,
	"resource_id" text NOT NULL,
	"product" text NOT NULL,
	"one_off" boolean NOT NULL,
	"name" text NOT NULL,
	"currency" text NOT NULL,
	"sandbox" boolean NOT NULL,
	"amount" numeric NOT NULL,
	"saved" numeric,
	"tags" jsonb NOT NULL,
	"deployment_id" uuid,
	CONSTRAINT "bill_lines_key" PRIMARY KEY("account_id","day","resource_id","product","currency","one_off")
);
--> statement-breakpoint
CREATE TABLE "budgets" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"team_id" uuid NOT NULL,
	"deployment_id" uuid,
	"currency" text NOT NULL,
	"sandbox" boolean NOT NULL,
	"monthly" numeric NOT NULL,
	"warn_at_percent" integer NOT NULL,
	CONSTRAINT "budgets_scope" UNIQUE NULLS NOT DISTINCT("team_id","deployment_id","currency","sandbox")
);
--> statement-breakpoint
CREATE TABLE "claims" (
	"resource_id" text NOT NULL,
	"deployment_id" uuid NOT NULL,
	CONSTRAINT "claims_resource_id_deployment_id_pk" PRIMARY KEY("resource_id","deployment_id")
);
--> statement-breakpoint
CREATE TABLE "collections" (
	"account_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"succeeded_at" timestamp with time zone,
	"problem" jsonb,
	CONSTRAINT "collections_account_id_kind_pk" PRIMARY KEY("account_id","kind")
);
--> statement-breakpoint
CREATE TABLE "daily_usage" (
	"team_id" uuid NOT NULL,
	"deployment_id" uuid NOT NULL,
	"day" date NOT NULL,
	"sandbox" boolean NOT NULL,
	"currency" text,
	"estimate" numeric NOT NULL,
	"saved" numeric NOT NULL,
	"hours" double precision NOT NULL,
	"missing_node_hours" double precision NOT NULL,
	CONSTRAINT "daily_usage_deployment_id_day_pk" PRIMARY KEY("deployment_id","day")
);
--> statement-breakpoint
CREATE TABLE "fleet_samples" (
	"deployment_id" uuid NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"wanted" integer NOT NULL,
	"running" integer NOT NULL,
	"spot" integer NOT NULL,
	CONSTRAINT "fleet_samples_deployment_id_at_pk" PRIMARY KEY("deployment_id","at")
);
--> statement-breakpoint
CREATE TABLE "fleets" (
	"deployment_id" uuid PRIMARY KEY NOT NULL,
	"team_id" uuid NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"wanted" integer NOT NULL,
	"running" integer NOT NULL,
	"spot" integer NOT NULL,
	"fallbacks" integer NOT NULL,
	"idle" integer NOT NULL,
	"unpriced" integer NOT NULL,
	"sandbox" boolean NOT NULL,
	"currency" text,
	"hourly" numeric,
	"saving" numeric,
	"limits" jsonb NOT NULL,
	"tags" jsonb NOT NULL,
	"activity" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "nodes" (
	"deployment_id" uuid NOT NULL,
	"id" text NOT NULL,
	"name" text NOT NULL,
	"instance_type" text NOT NULL,
	"zone" text NOT NULL,
	"billing" text NOT NULL,
	"service" boolean NOT NULL,
	"fallback" boolean NOT NULL,
	"hourly" numeric,
	"cpu_use" double precision,
	"started_at" timestamp with time zone NOT NULL,
	"gone_at" timestamp with time zone,
	"ending" text,
	CONSTRAINT "nodes_deployment_id_id_pk" PRIMARY KEY("deployment_id","id")
);
--> statement-breakpoint
CREATE TABLE "spot_markets" (
	"account_id" uuid NOT NULL,
	"region" text NOT NULL,
	"instance_type" text NOT NULL,
	"zone" text NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"currency" text NOT NULL,
	"price" numeric NOT NULL,
	"on_demand" numeric,
	"stock" text NOT NULL,
	"interruption_rate" double precision,
	"cpu" double precision NOT NULL,
	"memory" double precision NOT NULL,
	"gpu" double precision NOT NULL,
	CONSTRAINT "spot_markets_key" PRIMARY KEY("account_id","region","instance_type","zone")
);
--> statement-breakpoint
CREATE TABLE "spot_prices" (
	"account_id" uuid NOT NULL,
	"region" text NOT NULL,
	"instance_type" text NOT NULL,
	"zone" text NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"price" numeric NOT NULL,
	CONSTRAINT "spot_prices_key" PRIMARY KEY("account_id","region","instance_type","at","zone")
);
--> statement-breakpoint
CREATE TABLE "spot_stock" (
	"account_id" uuid NOT NULL,
	"region" text NOT NULL,
	"instance_type" text NOT NULL,
	"zone" text NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"available" boolean NOT NULL,
	CONSTRAINT "spot_stock_key" PRIMARY KEY("account_id","region","instance_type","at","zone")
);
--> statement-breakpoint
CREATE TABLE "watches" (
	"account_id" uuid NOT NULL,
	"region" text NOT NULL,
	"instance_type" text NOT NULL,
	CONSTRAINT "watches_account_id_region_instance_type_pk" PRIMARY KEY("account_id","region","instance_type")
);
--> statement-breakpoint
ALTER TABLE "accounts" ADD COLUMN "sample" text;--> statement-breakpoint
ALTER TABLE "accounts" ADD COLUMN "queued_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "alerts" ADD CONSTRAINT "alerts_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "alerts" ADD CONSTRAINT "alerts_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bill_days" ADD CONSTRAINT "bill_days_account_id_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."accounts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bill_lines" ADD CONSTRAINT "bill_lines_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bill_lines" ADD CONSTRAINT "bill_lines_account_id_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."accounts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bill_lines" ADD CONSTRAINT "bill_lines_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "budgets" ADD CONSTRAINT "budgets_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "budgets" ADD CONSTRAINT "budgets_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "claims" ADD CONSTRAINT "claims_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "collections" ADD CONSTRAINT "collections_account_id_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."accounts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daily_usage" ADD CONSTRAINT "daily_usage_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daily_usage" ADD CONSTRAINT "daily_usage_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "fleet_samples" ADD CONSTRAINT "fleet_samples_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "fleets" ADD CONSTRAINT "fleets_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "fleets" ADD CONSTRAINT "fleets_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "nodes" ADD CONSTRAINT "nodes_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "spot_markets" ADD CONSTRAINT "spot_markets_account_id_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."accounts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "spot_prices" ADD CONSTRAINT "spot_prices_account_id_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."accounts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "spot_stock" ADD CONSTRAINT "spot_stock_account_id_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."accounts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "watches" ADD CONSTRAINT "watches_account_id_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "public"."accounts"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "alerts_open" ON "alerts" USING btree ("scope","key") WHERE resolved_at is null;--> statement-breakpoint
CREATE INDEX "alerts_team" ON "alerts" USING btree ("team_id","fired_at");--> statement-breakpoint
CREATE INDEX "bill_lines_team" ON "bill_lines" USING btree ("team_id","day");--> statement-breakpoint
CREATE INDEX "bill_lines_deployment" ON "bill_lines" USING btree ("deployment_id","day");--> statement-breakpoint
CREATE INDEX "daily_usage_team" ON "daily_usage" USING btree ("team_id","day");--> statement-breakpoint
CREATE INDEX "fleets_team" ON "fleets" USING btree ("team_id");