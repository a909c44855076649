ALTER TABLE "deployments" ADD COLUMN "lifetime_days" integer;--> statement-breakpoint
ALTER TABLE "revisions" ADD COLUMN "follows" integer;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "snapshot_id" uuid;--> statement-breakpoint
-- Earlier releases did not record which revision was applied at the time. Their runs tell.
UPDATE "revisions" SET "follows" = (
	SELECT earlier.revision FROM runs earlier
	WHERE earlier.deployment_id = revisions.deployment_id AND earlier.status = 'succeeded'
		AND earlier.number < (SELECT min(own.number) FROM runs own WHERE own.deployment_id = revisions.deployment_id AND own.revision = revisions.number)
	ORDER BY earlier.number DESC LIMIT 1
);--> statement-breakpoint
-- Their lifetime counted from the plan, which is when the row last changed.
UPDATE "deployments" SET "lifetime_days" = greatest(1, round(extract(epoch FROM expires_at - updated_at) / 86400))
WHERE expires_at IS NOT NULL AND status <> 'ready'
	AND (status <> 'incomplete' OR NOT EXISTS (SELECT FROM runs WHERE deployment_id = deployments.id AND kind <> 'recover' AND runs.status = 'succeeded'));--> statement-breakpoint
-- A collection could put back the nodes of a sample that had just been removed.
DELETE FROM "fleets" USING deployments, accounts
WHERE deployments.id = fleets.deployment_id AND accounts.id = deployments.account_id AND accounts.sample IS NOT NULL AND accounts.removed_at IS NOT NULL;
