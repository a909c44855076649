CREATE TABLE "leases" (
	"id" uuid PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"subject_id" uuid NOT NULL,
	"renewed_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "members" ADD COLUMN "confirmed_at" timestamp with time zone DEFAULT now() NOT NULL;--> statement-breakpoint
ALTER TABLE "nodes" ADD COLUMN "left_behind" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "pending_imports" ADD COLUMN "tries" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "held_timers" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "took_effect" boolean DEFAULT false NOT NULL;--> statement-breakpoint
CREATE UNIQUE INDEX "leases_subject" ON "leases" USING btree ("kind","subject_id");--> statement-breakpoint
ALTER TABLE "runs" DROP COLUMN "heartbeat_at";--> statement-breakpoint
ALTER TABLE "node_tasks" DROP COLUMN "held_until";--> statement-breakpoint
UPDATE "runs" SET "took_effect" = true WHERE "confirmed_at" IS NOT NULL AND ("status" IN ('succeeded', 'interrupted') OR EXISTS (
	SELECT FROM "run_events" WHERE "run_id" = "runs"."id" AND "event" ->> 'type' = 'step' AND ("event" ->> 'state' = 'done' OR "event" ->> 'operation' = 'update')
) OR ("status" IN ('failed', 'cancelled') AND EXISTS (
	SELECT FROM "run_events" WHERE "run_id" = "runs"."id" AND "event" ->> 'text' LIKE 'Releasing the nodes of the queue %'
)));
