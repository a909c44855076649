CREATE TABLE "drifts" (
	"deployment_id" uuid PRIMARY KEY NOT NULL,
	"asked_at" timestamp with time zone NOT NULL,
	"checked_at" timestamp with time zone,
	"resources" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"accepted" jsonb,
	"failure" jsonb
);
--> statement-breakpoint
CREATE TABLE "sandbox_tenants" (
	"id" text PRIMARY KEY NOT NULL,
	"content" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "snapshots" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"deployment_id" uuid NOT NULL,
	"run_number" integer,
	"moment" text NOT NULL,
	"digest" text NOT NULL,
	"resources" jsonb NOT NULL,
	"checkpoint" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "expiry_due_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "schedule" jsonb;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "schedule_due_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "protected" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "trigger" text;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "refresh" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "recovered" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "log_pruned" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "heartbeat_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "drifts" ADD CONSTRAINT "drifts_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "snapshots" ADD CONSTRAINT "snapshots_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "snapshots_deployment" ON "snapshots" USING btree ("deployment_id","created_at");