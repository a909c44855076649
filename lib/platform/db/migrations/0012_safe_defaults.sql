CREATE TABLE "leases" (
	"id" uuid PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"subject_id" uuid NOT NULL,
	"renewed_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "daily_usage" DROP CONSTRAINT "daily_usage_deployment_id_day_pk";--> statement-breakpoint
ALTER TABLE "members" ADD COLUMN "confirmed_at" timestamp with time zone DEFAULT now() NOT NULL;--> statement-breakpoint
ALTER TABLE "fleets" ADD COLUMN "rates" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "nodes" ADD COLUMN "currency" text;--> statement-breakpoint
ALTER TABLE "nodes" ADD COLUMN "left_behind" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "pending_imports" ADD COLUMN "tries" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "price_while_stopped" jsonb;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "held_timers" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "took_effect" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "hosts" ADD COLUMN "ended_at" timestamp with time zone;--> statement-breakpoint
CREATE UNIQUE INDEX "leases_subject" ON "leases" USING btree ("kind","subject_id");--> statement-breakpoint
ALTER TABLE "daily_usage" ADD CONSTRAINT "daily_usage_key" UNIQUE NULLS NOT DISTINCT("deployment_id","day","currency");--> statement-breakpoint
ALTER TABLE "runs" DROP COLUMN "heartbeat_at";--> statement-breakpoint
ALTER TABLE "node_tasks" DROP COLUMN "held_until";--> statement-breakpoint
UPDATE "runs" SET "took_effect" = true WHERE "confirmed_at" IS NOT NULL AND ("status" IN ('succeeded', 'interrupted') OR EXISTS (
	SELECT FROM "run_events" WHERE "run_id" = "runs"."id" AND "event" ->> 'type' = 'step' AND ("event" ->> 'state' = 'done' OR "event" ->> 'operation' = 'update')
) OR ("status" IN ('failed', 'cancelled') AND EXISTS (
	SELECT FROM "run_events" WHERE "run_id" = "runs"."id" AND "event" ->> 'text' LIKE 'Releasing the nodes of the queue %'
)));
--> statement-breakpoint
UPDATE "fleets" SET "rates" = jsonb_build_array(jsonb_build_object('currency', "currency", 'hourly', "hourly"::text, 'saving', coalesce("saving", 0)::text)) WHERE "currency" IS NOT NULL AND "hourly" IS NOT NULL;--> statement-breakpoint
UPDATE "nodes" SET "currency" = coalesce(
	(SELECT "currency" FROM "fleets" WHERE "deployment_id" = "nodes"."deployment_id"),
	(SELECT max("currency") FROM "daily_usage" WHERE "deployment_id" = "nodes"."deployment_id")
) WHERE "hourly" IS NOT NULL;--> statement-breakpoint
ALTER TABLE "fleets" DROP COLUMN "currency", DROP COLUMN "hourly", DROP COLUMN "saving";
