CREATE TABLE "allocations" (
	"team_id" uuid NOT NULL,
	"subject" text NOT NULL,
	"since" date NOT NULL,
	"until" date,
	"cost_centre_id" uuid,
	"percent" numeric NOT NULL
);
--> statement-breakpoint
CREATE TABLE "cost_centres" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"team_id" uuid NOT NULL,
	"name" text NOT NULL,
	"member_ids" jsonb NOT NULL,
	"closed_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "former_owners" (
	"deployment_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"until" date NOT NULL,
	CONSTRAINT "former_owners_deployment_id_until_pk" PRIMARY KEY("deployment_id","until")
);
--> statement-breakpoint
ALTER TABLE "budgets" DROP CONSTRAINT "budgets_scope";--> statement-breakpoint
ALTER TABLE "budgets" ADD COLUMN "cost_centre_id" uuid;--> statement-breakpoint
ALTER TABLE "budgets" ADD COLUMN "user_id" uuid;--> statement-breakpoint
ALTER TABLE "budgets" ADD COLUMN "first_day" date;--> statement-breakpoint
ALTER TABLE "budgets" ADD COLUMN "last_day" date;--> statement-breakpoint
ALTER TABLE "budgets" ADD COLUMN "blocks" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "fleets" ADD COLUMN "shortfall" jsonb;--> statement-breakpoint
ALTER TABLE "nodes" ADD COLUMN "queue" text;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "shared_with" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "exemption" jsonb;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "scale_back" jsonb;--> statement-breakpoint
ALTER TABLE "deployments" ADD COLUMN "scale_back_due_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "until" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "templates" ADD COLUMN "limits" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "allocations" ADD CONSTRAINT "allocations_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "allocations" ADD CONSTRAINT "allocations_cost_centre_id_cost_centres_id_fk" FOREIGN KEY ("cost_centre_id") REFERENCES "public"."cost_centres"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cost_centres" ADD CONSTRAINT "cost_centres_team_id_teams_id_fk" FOREIGN KEY ("team_id") REFERENCES "public"."teams"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "former_owners" ADD CONSTRAINT "former_owners_deployment_id_deployments_id_fk" FOREIGN KEY ("deployment_id") REFERENCES "public"."deployments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "former_owners" ADD CONSTRAINT "former_owners_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "allocations_subject" ON "allocations" USING btree ("subject","team_id");--> statement-breakpoint
CREATE UNIQUE INDEX "cost_centres_name" ON "cost_centres" USING btree ("team_id",lower(name));--> statement-breakpoint
ALTER TABLE "budgets" ADD CONSTRAINT "budgets_cost_centre_id_cost_centres_id_fk" FOREIGN KEY ("cost_centre_id") REFERENCES "public"."cost_centres"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "budgets" ADD CONSTRAINT "budgets_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "budgets" ADD CONSTRAINT "budgets_scope" UNIQUE NULLS NOT DISTINCT("team_id","deployment_id","cost_centre_id","user_id","currency","sandbox","first_day");