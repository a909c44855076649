CREATE TABLE "reports" (
	"team_id" uuid NOT NULL,
	"name" text NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"content" text NOT NULL,
	CONSTRAINT "reports_team_id_name_pk" PRIMARY KEY("team_id","name")
);
--> statement-breakpoint
ALTER TABLE "reports" ADD CONSTRAINT "reports_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "deployments_newest" ON "deployments" USING btree ("team_id","created_at","id") WHERE removed_at is null;--> statement-breakpoint
CREATE INDEX "deployments_incomplete" ON "deployments" USING btree ("team_id") WHERE status = 'incomplete';--> statement-breakpoint
CREATE INDEX "run_events_steps" ON "run_events" USING btree ("run_id","seq") WHERE event ->> 'type' = 'step';