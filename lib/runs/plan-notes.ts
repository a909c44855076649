import { isEqual, uniqWith } from "es-toolkit";
import type { Services } from "@/lib/context";
import { catalogFor } from "@/lib/catalog/catalog";
import { checkAgainstAccount } from "@/lib/deployments/account-checks";
import { revisionOf, secretsOf } from "@/lib/deployments/revisions";
import type { Revision } from "@/lib/db/schema";
import { unreadyFor } from "@/lib/deployments/unready";
import type { Plan, PlanNotes } from "@/lib/engine/types";
import type { JsonObject } from "@/lib/json";
import { IN_PLACE } from "@/lib/spec/field";
import { restoreSecrets } from "@/lib/spec/secrets";
import type { Work } from "./engine-task";
import { deletesMachinesOrData } from "./status";

/** What someone who confirms a plan should know, and its steps do not say. */
export async function notesOn(services: Services, work: Work, plan: Plan): Promise<PlanNotes> {
  const { run, deployment, revision, blueprint, account } = work;
  const live = deployment.liveRevision
    ? await revisionOf(services.db, deployment.id, deployment.liveRevision)
    : undefined;
  const running = live?.spec;
  const atDeletion =
    running && deletesMachinesOrData(plan)
      ? blueprint.rules(running).filter((issue) => issue.atDeletion)
      : [];
  if (run.kind !== "deploy") return { effects: [], warnings: atDeletion, loginGaps: [], unready: [] };

  // A new password is an edit too, and only the secrets themselves show it.
  const whole = (one: Revision): JsonObject =>
    restoreSecrets(blueprint.fields, one.spec, secretsOf(services.vault, one));
  const reading = blueprint.read(revision.spec, running);
  const catalog = catalogFor(services, account, deployment.region);
  const checked = await checkAgainstAccount(blueprint, reading, {
    catalog,
    owned: deployment.resources,
    running,
  });
  return {
    effects: (live ? blueprint.edits(whole(live), whole(revision)) : [])
      .filter(({ change }) => change !== "update" && IN_PLACE.includes(change))
      .map(({ path, change }) => ({ path, change })),
    warnings: uniqWith(
      [...atDeletion, ...reading.issues, ...checked.issues].filter(({ warning }) => warning),
      isEqual,
    ),
    loginGaps: blueprint.loginGaps(revision.spec),
    unready: await unreadyFor(blueprint, running, revision.spec, catalog),
  };
}
