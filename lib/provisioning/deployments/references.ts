import { and, inArray } from "drizzle-orm";
import { intersection, uniq } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Catalog } from "@/lib/clouds/types";
import { openCatalog } from "@/lib/identity/accounts/catalog";
import type { Context } from "@/lib/identity/core/context";
import { rowsWhere } from "@/lib/platform/db/rows";
import { invalid } from "@/lib/platform/errors";
import { type JsonObject, leaves } from "@/lib/platform/json";
import type { Filled } from "@/lib/spec/read";
import { idsIn, nameIn, withoutRow } from "@/lib/spec/references";
import { visibleTo } from "../store/deployments";
import { runningSpec } from "../store/revisions";
import { type Deployment, deployments } from "../tables";

interface Place {
  accountId: string;
  region: string;
  /** A spec cannot build on its own deployment. */
  name: string;
}

export interface ResolvedSpec {
  spec: JsonObject;
  /** Maps each path whose id is not known yet to the deployment that will have it. */
  unknown: Record<string, string>;
}

/** What a deployment gives out comes first, so that a cluster's name stands for its nodes' vSwitches and not its pods'. */
async function idsOffered({ db }: Context, named: Deployment, options: string[]): Promise<string[]> {
  const valuesIn = (json: JsonObject | undefined): string[] => leaves(json).map(([, value]) => String(value));
  const tiers = [
    valuesIn(named.outputs),
    [...named.resources.flatMap(({ id }) => id.split(":")), ...valuesIn(await runningSpec(db, named))],
  ];
  return tiers.map((ids) => intersection(uniq(ids), options)).find((ids) => ids.length > 0) ?? [];
}

async function optionsOf({ field: { control }, scope }: Filled, catalog: Catalog): Promise<string[]> {
  const query = control.kind === "picker" && control.source(scope);
  return query ? (await catalog.list(query)).map(({ value }) => value) : [];
}

/** In a list, a name stands for all of its ids. */
function putIds(spec: JsonObject, path: string, name: string, ids: string[]): void {
  const rows = get(spec, withoutRow(path));
  if (ids.length === 0) throw invalid([{ path, code: "hasNoSuchPart", params: { name } }]);
  if (Array.isArray(rows))
    return void set(
      spec,
      withoutRow(path),
      uniq(rows.flatMap((row) => (nameIn(row).trim() === name ? ids : [row]))),
    );
  if (ids.length > 1)
    throw invalid([{ path, code: "hasSeveralParts", params: { name, values: ids.join(", ") } }]);
  set(spec, path, ids[0]);
}

/** Puts ids where a spec names other deployments. The names in `coming` are of those that will be deployed first. */
export async function resolveReferences(
  ctx: Context,
  blueprint: Blueprint,
  given: JsonObject,
  place: Place,
  coming: string[] = [],
): Promise<ResolvedSpec> {
  const spec = structuredClone(given);
  const names = idsIn(blueprint.read(spec)).map(({ value }) => nameIn(value));
  const all = await rowsWhere(
    ctx.db,
    deployments,
    and(visibleTo(ctx.actor), inArray(deployments.name, names)),
  );
  const open = new Set([...all.map(({ name }) => name), ...coming].filter((name) => name !== place.name));
  const unknown: ResolvedSpec["unknown"] = {};
  const settled = new Set<string>();

  // The spec is read again after each id, because a field's options depend on the fields before it.
  for (;;) {
    const next = idsIn(blueprint.read(spec)).find(
      ({ path, value }) => open.has(nameIn(value)) && !settled.has(path),
    );
    if (!next) return { spec, unknown };
    const [{ path }, name] = [next, nameIn(next.value)];
    settled.add(path);
    const named = all.find((one) => one.name === name && one.resources.length > 0);
    if (!named) {
      if (!coming.includes(name)) throw invalid([{ path, code: "notDeployed", params: { name } }]);
      unknown[path] = name;
      continue;
    }
    const options = await optionsOf(next, await openCatalog(ctx, place));
    // A deployment can be named after an id.
    if (options.includes(String(next.value))) continue;
    if (named.accountId !== place.accountId || named.region !== place.region)
      throw invalid([{ path, code: "elsewhere", params: { name } }]);
    putIds(spec, path, name, await idsOffered(ctx, named, options));
  }
}
