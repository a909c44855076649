DROP INDEX "node_tasks_one_open";--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "delete_unmanaged_pods" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "delete_local_data" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "cloud_task_id" text;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "timeout_minutes" integer DEFAULT 60 NOT NULL;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "deadline" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "failure" jsonb;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD COLUMN "dismissed" boolean DEFAULT false NOT NULL;--> statement-breakpoint
CREATE UNIQUE INDEX "node_tasks_one_open" ON "node_tasks" USING btree ("deployment_id") WHERE finished_at is null and kind in ('drain', 'remove', 'roll', 'resize');