import { and, between, eq, inArray, isNull, sql } from "drizzle-orm";
import { groupBy, uniq, uniqBy } from "es-toolkit";
import pLimit from "p-limit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { hasUnknownLines, HOURS_PER_MONTH, type PriceItem } from "@/lib/blueprints/price";
import { quotePrice } from "@/lib/blueprints/quote-price";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import type { RegionMonitor } from "@/lib/clouds/monitor";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { Catalog, Option } from "@/lib/clouds/types";
import { accessTo } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import { type Account, accounts } from "@/lib/identity/tables";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { isUnleased } from "@/lib/platform/db/leases";
import { found, ifRefused, isAppError, type Problem, problemIn } from "@/lib/platform/errors";
import { claimedId } from "@/lib/provisioning/store/claims";
import { billLines, type FoundResource, type Scan, scans } from "../tables";
const REGIONS_AT_ONCE = 3;
const BILLED_DAYS = 7;
const UNUSED_KINDS = ["disk", "address", "fileSystem"] as const;

/** Only ROS tags its resources by itself, so this also finds what teams write by convention, such as `ManagedBy=terraform`. */
export function managerIn(tags: Record<string, string> = {}): FoundResource["managedBy"] {
  const words = Object.entries(tags).flat().join(" ");
  if (/terraform/i.test(words)) return "Terraform";
  if (/pulumi/i.test(words)) return "Pulumi";
  return /\bros:|\bros$|\bros /i.test(words) ? "ROS" : null;
}

interface Scanner {
  db: Db;
  account: Account;
  catalog: Catalog;
  monitor: RegionMonitor;
}

/** Estimates a month's cost from the mean of the last billed days. */
export async function billedCost(
  { db, account }: Pick<Scanner, "db" | "account">,
  ids: string[],
): Promise<FoundResource["monthlyCost"]> {
  const today = dayOf(new Date());
  const [billed] = await db
    .select({
      currency: billLines.currency,
      amount: sql<string>`round(sum(${billLines.amount}) / count(distinct ${billLines.day}) * ${HOURS_PER_MONTH} / 24, 2)::text`,
    })
    .from(billLines)
    .where(
      and(
        eq(billLines.accountId, account.id),
        inArray(billLines.resourceId, ids.map(claimedId)),
        eq(billLines.oneOff, false),
        between(billLines.day, shiftDay(today, -BILLED_DAYS), shiftDay(today, -1)),
      ),
    )
    .groupBy(billLines.currency);
  return billed ? { ...billed, source: "bill" } : null;
}

async function measure(
  scanner: Scanner,
  blueprint: Blueprint,
  option: Option,
): Promise<Pick<FoundResource, "size" | "monthlyCost">> {
  const { catalog, monitor } = scanner;
  const source = blueprint.fleet({}, await blueprint.adoption.resources(option, catalog))?.source;
  const nodes = source ? (await monitor.fleet(source)).nodes : [];
  const alike = Object.values(
    groupBy(nodes, ({ instanceType, zone, billing }) => `${instanceType} ${zone} ${billing}`),
  );
  const price = await quotePrice(
    alike.map((group): PriceItem => {
      const { instanceType, zone, billing } = found(group[0]);
      return {
        label: "instances",
        quantity: group.length,
        machine: {
          instanceType,
          zoneId: zone,
          spot: billing === "spot",
          term: billing === "subscription" ? { unit: "Month", count: 1 } : undefined,
        },
      };
    }),
    catalog,
  );
  const [total] = hasUnknownLines(price) ? [] : price.totals;
  return {
    size: source
      ? { nodes: nodes.length, instanceTypes: uniq(nodes.map(({ instanceType }) => instanceType)) }
      : null,
    monthlyCost: total
      ? {
          amount: total.monthly,
          currency: total.currency,
          source: price.lines.find((line) => line.source)?.source ?? "quote",
        }
      : await billedCost(scanner, [option.value, ...nodes.map(({ id }) => id)]),
  };
}

async function scanRegion(scanner: Scanner, onFault: (problem: Problem) => void): Promise<FoundResource[]> {
  const { catalog, account } = scanner;
  const { region } = catalog;
  const list = (name: string): Promise<Option[]> =>
    catalog.list({ list: name }).catch(ifRefused((problem) => (onFault(problem), [])));
  const unused = await list("unused");
  const describe = (
    { value, label, detail, facts, tags }: Option,
    blueprintId: string | null,
  ): Omit<FoundResource, "size" | "monthlyCost"> => ({
    id: value,
    name: label || value,
    region,
    blueprintId,
    detail,
    parentId: facts?.parent?.toString(),
    managedBy: managerIn(tags),
    unused:
      UNUSED_KINDS.find((kind) => unused.some((one) => one.value === value && one.facts?.kind === kind)) ??
      null,
  });

  const resources: FoundResource[] = [];
  for (const id of BLUEPRINT_IDS) {
    const blueprint = await loadBlueprint(id);
    if (blueprint.cloud !== account.cloud) continue;
    for (const option of await list(blueprint.adoption.list)) {
      if ((option.facts?.region ?? region) !== region) continue;
      const measured = await measure(scanner, blueprint, option).catch(
        ifRefused((problem) => (onFault(problem), { size: null, monthlyCost: null })),
      );
      resources.push({ ...describe(option, id), ...measured });
    }
  }
  for (const option of unused.filter(({ value }) => !resources.some(({ id }) => id === value)))
    resources.push({
      ...describe(option, null),
      size: null,
      monthlyCost: await billedCost(scanner, [option.value]),
    });
  return resources;
}

async function scanRegions(services: Services, account: Account, earlier: FoundResource[]): Promise<void> {
  const { db, clouds, vault } = services;
  const access = accessTo(vault, account);
  const catalogIn = (region: string): Catalog => catalogFor(services, account, region, { freshStock: true });
  const home = CLOUD_PROFILES[account.cloud].defaultRegion(account.details);
  const scan: Pick<Scan, "regions" | "regionsDone" | "found" | "gaps"> = {
    regions: 0,
    regionsDone: 0,
    found: earlier.map((resource) => ({ ...resource, fromEarlierScan: true })),
    gaps: [],
  };
  const serially = pLimit(1);
  const store = (finishedAt?: Date): Promise<unknown> =>
    serially(() =>
      db
        .update(scans)
        .set({ ...scan, finishedAt })
        .where(eq(scans.accountId, account.id)),
    );

  async function scanOne(region: string): Promise<void> {
    const problems: Problem[] = [];
    const resources = await scanRegion(
      { db, account, catalog: catalogIn(region), monitor: clouds.monitor(access).region(region) },
      (problem) => problems.push(problem),
    );
    // A resource that was not seen again is dropped only if all of its region could be read.
    const isOutdated = (old: FoundResource): boolean =>
      old.region === region && (problems.length === 0 || resources.some(({ id }) => id === old.id));
    scan.found = [...scan.found.filter((old) => !isOutdated(old)), ...resources];
    for (const problem of uniqBy(problems, ({ code, params }) => params?.code ?? code))
      scan.gaps.push({ region, problem });
    scan.regionsDone++;
    await store();
  }

  try {
    const regions = (await catalogIn(home).list({ list: "regionsInUse" })).map(({ value }) => value);
    scan.regions = regions.length;
    scan.found = scan.found.filter(({ region }) => regions.includes(region));
    await store();
    await pLimit(REGIONS_AT_ONCE).map(regions, scanOne);
  } catch (error) {
    scan.gaps.push({ region: home, problem: problemIn(error) });
    if (!isAppError(error)) throw error;
  } finally {
    await store(new Date());
  }
}

/** Lists all that a blueprint can hold, region by region. A scan only reads, so one that was interrupted starts again. */
export async function scanAccount(services: Services, accountId: string): Promise<void> {
  await services.leases.hold("scan", accountId, async () => {
    const [open] = await services.db
      .select()
      .from(scans)
      .innerJoin(accounts, eq(accounts.id, scans.accountId))
      .where(and(eq(scans.accountId, accountId), isNull(scans.finishedAt)));
    if (open) await scanRegions(services, open.accounts, open.scans.found);
  });
}

export async function queueOpenScans({ db, jobs }: Services): Promise<void> {
  const open = await db
    .select({ accountId: scans.accountId })
    .from(scans)
    .innerJoin(accounts, eq(accounts.id, scans.accountId))
    .where(and(isNull(scans.finishedAt), isNull(accounts.removedAt), isUnleased("scan", scans.accountId)));
  for (const payload of open) await jobs.enqueue(db, "scans", payload);
}
