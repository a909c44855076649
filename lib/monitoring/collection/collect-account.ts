import { eq, gte, isNull } from "drizzle-orm";
import { uniq } from "es-toolkit";
import { whileAccountExists } from "@/lib/identity/accounts/access";
import type { Services } from "@/lib/identity/core/context";
import { accounts } from "@/lib/identity/tables";
import { dayOf, monthOf, shiftMonth } from "@/lib/platform/calendar";
import { rowsWhere, rowWhere } from "@/lib/platform/db/rows";
import { reviewFleetAlerts } from "../alerts/fleet-alerts";
import { learnPrices } from "../prices/learn-prices";
import { reprice, requoteSizes } from "../prices/reprice";
import { billLines, watches } from "../tables";
import { attribute } from "./attribution";
import { collectBills } from "./collect-bills";
import { collectRegion, liveDeployments } from "./collect-fleets";
import { startCollectionPass } from "./collection-pass";
import { collectLeftBehind } from "./left-behind";
import { refreshReports } from "./refresh-reports";

interface CollectionOptions {
  bills?: boolean;
  /** Bills are read for this month and the last, and from this day if it is earlier. */
  billsFrom?: string;
}

/** Reads an account's fleets, markets and due bills, then brings its alerts up to date. */
export async function collectAccount(
  services: Services,
  accountId: string,
  { bills = true, billsFrom }: CollectionOptions = {},
): Promise<void> {
  const { db } = services;
  const account = await rowWhere(db, accounts, eq(accounts.id, accountId), isNull(accounts.removedAt));
  if (!account) return;
  const pass = await startCollectionPass(services, account);
  const planned = await liveDeployments(pass);
  const watched = await rowsWhere(db, watches, eq(watches.accountId, accountId));

  const live = planned.map(({ deployment }) => deployment);
  for (const region of uniq([...live, ...watched].map((one) => one.region))) {
    const types = watched.filter((watch) => watch.region === region).map(({ instanceType }) => instanceType);
    const inRegion = planned.filter(({ deployment }) => deployment.region === region);
    await collectRegion(pass, region, inRegion, types);
  }
  await collectLeftBehind(pass);
  if (bills) {
    const lastMonth = `${shiftMonth(monthOf(dayOf(pass.at)), -1)}-01`;
    const from = billsFrom && billsFrom < lastMonth ? billsFrom : lastMonth;
    await collectBills(pass, from);
    // An import or a newly seen node can explain lines that are already stored.
    await attribute(db, accountId, gte(billLines.day, from));
    await learnPrices(db, account, pass.at, live);
    await reprice(services, account);
    await requoteSizes(services, account);
  }
  // Skip the reports while the sample's past is collected, because that takes many passes and nobody reads them.
  if (account.sample !== "building" || bills) await refreshReports(db, account.teamId);
  await pass.close();
  await whileAccountExists(services, account, (services) => reviewFleetAlerts(services, account, pass.at));
}
