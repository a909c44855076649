import { eq } from "drizzle-orm";
import { uniq } from "es-toolkit";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import type { Account } from "@/lib/identity/tables";
import { billedCost } from "@/lib/monitoring/discovery/scan-account";
import { scans } from "@/lib/monitoring/tables";
import { rowWhere } from "@/lib/platform/db/rows";
import { deploymentsManaging } from "@/lib/provisioning/store/claims";
import { deployments } from "@/lib/provisioning/tables";
import type { Offer } from "../core/savings";

/** Looks in the regions that the account has ever had a deployment in, and those where a scan found something unused. */
export async function unusedResources(services: Services, account: Account): Promise<Offer[]> {
  const { db } = services;
  const used = await db
    .selectDistinct({ region: deployments.region })
    .from(deployments)
    .where(eq(deployments.accountId, account.id));
  const scanned =
    (await rowWhere(db, scans, eq(scans.accountId, account.id)))?.found.filter(({ unused }) => unused) ?? [];
  const offers: Offer[] = [];
  for (const region of uniq([...used, ...scanned].map(({ region }) => region))) {
    const all = await catalogFor(services, account, region).list({ list: "unused" });
    const unused = all.filter(({ facts }) => facts?.kind === "disk" || facts?.kind === "address");
    const managers = await deploymentsManaging(
      db,
      account.teamId,
      unused.map(({ value }) => value),
    );
    for (const { value: subject, label, detail = "", facts } of unused) {
      const manager = managers.find(({ resources }) => resources.some(({ id }) => id === subject));
      const cost = await billedCost({ db, account }, [subject]);
      offers.push({
        kind: "unused",
        subject,
        name: label || subject,
        revision: null,
        action: null,
        warnings: [],
        evidence: { what: String(facts?.kind), id: subject, region, detail },
        deploymentId: manager?.id ?? null,
        noAction: manager ? "ofDeployment" : "notManaged",
        monthly: cost?.amount ?? null,
        currency: cost?.currency ?? null,
      });
    }
  }
  return offers;
}
