CREATE TABLE "logins" (
	"deployment_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"name" text NOT NULL,
	CONSTRAINT "logins_deployment_id_user_id_pk" PRIMARY KEY("deployment_id","user_id")
);
--> statement-breakpoint
CREATE TABLE "batch_jobs" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"deployment_id" uuid NOT NULL,
	"cluster_id" text NOT NULL,
	"number" text NOT NULL,
	"name" text NOT NULL,
	"user_name" text NOT NULL,
	"queue" text NOT NULL,
	"state" text NOT NULL,
	"cancelled" boolean DEFAULT false NOT NULL,
	"hosts" jsonb NOT NULL,
	"cores" integer NOT NULL,
	"submitted_at" timestamp with time zone NOT NULL,
	"started_at" timestamp with time zone,
	"ended_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "hosts" (
	"deployment_id" uuid NOT NULL,
	"id" text NOT NULL,
	"name" text NOT NULL,
	"cores" integer,
	"started_at" timestamp with time zone NOT NULL,
	CONSTRAINT "hosts_deployment_id_id_pk" PRIMARY KEY("deployment_id","id")
);
--> statement-breakpoint
CREATE TABLE "node_tasks" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"deployment_id" uuid NOT NULL,
	"created_by" uuid NOT NULL,
	"kind" text NOT NULL,
	"state" text DEFAULT 'running' NOT NULL,
	"nodes" jsonb NOT NULL,
	"batch_size" integer DEFAULT 1 NOT NULL,
	"size" integer,
	"problem" jsonb,
	"held_until" timestamp with time zone,
	"finished_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "node_use" (
	"deployment_id" uuid NOT NULL,
	"holder" text NOT NULL,
	"node_id" text NOT NULL,
	"day" date NOT NULL,
	"hours" double precision NOT NULL,
	CONSTRAINT "node_use_deployment_id_holder_node_id_day_pk" PRIMARY KEY("deployment_id","holder","node_id","day")
);
--> statement-breakpoint
CREATE TABLE "queue_samples" (
	"deployment_id" uuid NOT NULL,
	"queue" text NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"busy" integer NOT NULL,
	"idle" integer NOT NULL,
	"starting" integer NOT NULL,
	"most" integer,
	CONSTRAINT "queue_samples_deployment_id_queue_at_pk" PRIMARY KEY("deployment_id","queue","at")
);
--> statement-breakpoint
CREATE TABLE "workloads" (
	"deployment_id" uuid PRIMARY KEY NOT NULL,
	"seen_at" timestamp with time zone,
	"seen" jsonb NOT NULL,
	"problem" jsonb,
	"jobs_up_to" timestamp with time zone
);
--> statement-breakpoint
ALTER TABLE "nodes" ADD COLUMN "dismissed" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "timers_end_jobs" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "on_jobs" text;--> statement-breakpoint
ALTER TABLE "logins" ADD CONSTRAINT "logins_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "logins" ADD CONSTRAINT "logins_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "batch_jobs" ADD CONSTRAINT "batch_jobs_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "hosts" ADD CONSTRAINT "hosts_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD CONSTRAINT "node_tasks_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "node_tasks" ADD CONSTRAINT "node_tasks_created_by_users_id_fk" FOREIGN KEY ("created_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "node_use" ADD CONSTRAINT "node_use_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "queue_samples" ADD CONSTRAINT "queue_samples_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "workloads" ADD CONSTRAINT "workloads_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "logins_owner" ON "logins" USING btree ("deployment_id","name");--> statement-breakpoint
CREATE UNIQUE INDEX "batch_jobs_number" ON "batch_jobs" USING btree ("deployment_id","cluster_id","number");--> statement-breakpoint
CREATE INDEX "batch_jobs_newest" ON "batch_jobs" USING btree ("deployment_id","submitted_at","id");--> statement-breakpoint
CREATE INDEX "batch_jobs_user" ON "batch_jobs" USING btree ("deployment_id","user_name","submitted_at","id");--> statement-breakpoint
CREATE INDEX "batch_jobs_queue" ON "batch_jobs" USING btree ("deployment_id","queue","submitted_at","id");--> statement-breakpoint
CREATE INDEX "batch_jobs_state" ON "batch_jobs" USING btree ("deployment_id","state","submitted_at","id");--> statement-breakpoint
CREATE INDEX "batch_jobs_ended" ON "batch_jobs" USING btree ("deployment_id","ended_at");--> statement-breakpoint
CREATE UNIQUE INDEX "node_tasks_one_open" ON "node_tasks" USING btree ("deployment_id") WHERE finished_at is null;--> statement-breakpoint
CREATE INDEX "node_use_day" ON "node_use" USING btree ("deployment_id","day");