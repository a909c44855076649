import { compact, sumBy } from "es-toolkit";
import { soldOut } from "@/lib/clouds/equivalents";
import type { Term } from "@/lib/clouds/machine";
import type { Catalog, Option, QuoteRequest } from "@/lib/clouds/types";
import type { Issue } from "@/lib/platform/issues";
import { addressCount, contains, isPrivate, overlaps, prefixLength } from "@/lib/spec/cidr";
import type { CheckContext } from "../blueprint";
import { checkSystemDisk, diskRules, subscriptionWarning, termRules } from "../shared/machines";
import { RESERVED_ADDRESSES } from "../shared/network";
import { checkOwnRanges } from "../shared/own-switches";
import { findOption } from "../shared/sources";
import { PLUGIN_ADDONS } from "./program";
import type { Draft } from "./spec";
import { checkVersion } from "./versions";

function overlapIssue(
  path: string,
  range: string | undefined,
  others: (string | undefined)[],
): Issue | undefined {
  const other = others.find((one) => range && one && overlaps(range, one));
  return other ? { path, code: "overlaps", params: { other } } : undefined;
}

function clusterRangeRules({ podCidr, serviceCidr }: Draft, vpcRanges: (string | undefined)[]): Issue[] {
  return compact([
    overlapIssue("serviceCidr", serviceCidr, [...vpcRanges, podCidr]),
    overlapIssue("podCidr", podCidr, vpcRanges),
  ]);
}

function switchRanges({ newVswitches = [] }: Draft): [path: string, range: string | undefined][] {
  return newVswitches.flatMap(({ cidrBlock, podCidrBlock }, index) => [
    [`newVswitches.${index}.cidrBlock`, cidrBlock],
    [`newVswitches.${index}.podCidrBlock`, podCidrBlock],
  ]);
}

function switchRules(spec: Draft): Issue[] {
  const { vpcCidr } = spec;
  const ranges = switchRanges(spec);
  return ranges.flatMap(([path, range], index) => {
    const earlier = ranges.slice(0, index).map(([, other]) => other);
    return compact([
      range && vpcCidr && !contains(vpcCidr, range) && { path, code: "outsideVpc", params: { vpc: vpcCidr } },
      overlapIssue(path, range, earlier),
    ]);
  });
}

function masterTerm({ masterPeriodUnit: unit, masterPeriod: count }: Draft): Term | undefined {
  return unit && count ? { unit, count } : undefined;
}

export function rules(spec: Draft): Issue[] {
  const { masterInstanceTypes: masters, addons = [], laterAddons = [], serviceCidr, podCidr } = spec;
  const isPlugin = ({ name }: { name: string }): boolean => Object.values(PLUGIN_ADDONS).includes(name);
  const isChosen = ({ name, disabled }: { name: string; disabled?: boolean }): boolean =>
    !disabled && (!spec.networkPlugin || name === PLUGIN_ADDONS[spec.networkPlugin]);
  const duplicate = laterAddons.find(({ name }) => addons.some((addon) => addon.name === name));
  return compact([
    ...switchRules(spec),
    ...clusterRangeRules(spec, [spec.vpcCidr]),
    serviceCidr && !isPrivate(serviceCidr) && { path: "serviceCidr", code: "privateRange" },
    podCidr && !isPrivate(podCidr) && { path: "podCidr", code: "privateRange" },
    ...subscriptionWarning("masterInstanceChargeType", spec.masterInstanceChargeType),
    ...termRules("masterPeriod", masterTerm(spec)),
    ...diskRules("masterDiskPerformanceLevel", {
      level: spec.masterDiskPerformanceLevel,
      size: spec.masterDiskSize,
    }),
    spec.kind === "dedicated" && { path: "kind", code: "discontinued", warning: true },
    spec.networkPlugin === "flannel" && !spec.podCidr && { path: "podCidr", code: "required" },
    masters?.length === 4 && { path: "masterInstanceTypes", code: "threeOrFive" },
    addons.some((addon) => isPlugin(addon) && !isChosen(addon)) && {
      path: "addons",
      code: "networkPluginAddon",
    },
    laterAddons.some(isPlugin) && { path: "laterAddons", code: "networkPluginAddon" },
    duplicate && { path: "laterAddons", code: "duplicate", params: { value: duplicate.name } },
    spec.slbInternetEnabled && { path: "slbInternetEnabled", code: "openToWorld", warning: true },
    spec.operationPolicy?.clusterAutoUpgrade.enabled &&
      !spec.maintenanceWindow?.enable && { path: "operationPolicy", code: "needsMaintenanceWindow" },
  ]);
}

async function pickedSwitches(
  { vpcId, vswitchIds, masterVswitchIds, podVswitchIds }: Draft,
  catalog: Catalog,
): Promise<Record<"nodes" | "pods", Option[]>> {
  const all = vpcId ? await catalog.list({ list: "vswitches", params: { vpcId } }) : [];
  const pick = (ids: string[] = []): Option[] =>
    ids.flatMap((id) => all.find(({ value }) => value === id) ?? []);
  return { nodes: pick(vswitchIds ?? masterVswitchIds), pods: pick(podVswitchIds) };
}

/** Masters are spread over the vSwitches in turn. */
export async function masterMachines(spec: Draft, catalog: Catalog): Promise<QuoteRequest[]> {
  const { masterInstanceTypes = [], masterDiskCategory: category, masterDiskSize: size } = spec;
  if (masterInstanceTypes.length === 0) return [];
  const zones =
    spec.newVswitches?.map(({ zoneId }) => zoneId) ??
    (await pickedSwitches(spec, catalog)).nodes.map(({ facts }) => String(facts?.zoneId));
  return masterInstanceTypes.map((instanceType, index) => ({
    instanceType,
    zoneId: zones[index % zones.length],
    systemDisk: category && size ? { category, size, level: spec.masterDiskPerformanceLevel } : undefined,
    term: masterTerm(spec),
  }));
}

async function checkMaster(machine: QuoteRequest, index: number, catalog: Catalog): Promise<Issue[]> {
  const { instanceType: value, zoneId, term } = machine;
  if (!zoneId) return [];
  const types = await catalog.list({
    list: "instanceTypes",
    params: { zoneId, billing: term ? "subscription" : "onDemand" },
  });
  const path = `masterInstanceTypes.${index}`;
  return types.some((type) => type.value === value && type.stock !== "soldOut")
    ? checkSystemDisk(path, machine, catalog)
    : [soldOut(path, value, types)];
}

export async function check(spec: Draft, context: CheckContext): Promise<Issue[]> {
  const { catalog } = context;
  const vpc = await findOption(catalog, "vpcs", spec.vpcId);
  const { nodes, pods } = await pickedSwitches(spec, catalog);
  const withoutPodSwitch =
    spec.podVswitchIds &&
    nodes.find((node) => !pods.some(({ facts }) => facts?.zoneId === node.facts?.zoneId));
  const masters = await Promise.all(
    (await masterMachines(spec, catalog)).map((machine, index) => checkMaster(machine, index, catalog)),
  );
  return compact([
    ...(vpc ? clusterRangeRules(spec, String(vpc.facts?.cidrBlocks).split(",")) : []),
    ...masters.flat(),
    ...(await checkOwnRanges(spec.vpcId, switchRanges(spec), context)),
    ...(await checkVersion(spec, context)),
    withoutPodSwitch && {
      path: "podVswitchIds",
      code: "noPodSwitchInZone",
      params: { zone: String(withoutPodSwitch.facts?.zoneId) },
    },
  ]);
}

/** Counts what the address ranges allow. The cluster's edition has quotas of its own. */
export async function capacity(spec: Draft, catalog: Catalog): Promise<Record<string, number | undefined>> {
  const { newVswitches, podCidr, nodeCidrMask = 24, serviceCidr } = spec;
  const picked = await pickedSwitches(spec, catalog);
  const free = (use: "nodes" | "pods"): number | undefined => {
    const made = newVswitches?.flatMap((row) => (use === "nodes" ? row.cidrBlock : (row.podCidrBlock ?? [])));
    return (
      (made
        ? sumBy(made, (range) => addressCount(range) - RESERVED_ADDRESSES)
        : sumBy([...new Set(picked[use])], ({ facts }) => Number(facts?.freeAddresses))) || undefined
    );
  };
  const services = serviceCidr ? addressCount(serviceCidr) : undefined;
  if (!podCidr) return { nodes: free("nodes"), pods: free("pods"), services };
  const nodes = Math.min(2 ** (nodeCidrMask - prefixLength(podCidr)), free("nodes") ?? Infinity);
  const podsPerNode = 2 ** (32 - nodeCidrMask);
  return { nodes, podsPerNode, pods: nodes * podsPerNode, services };
}
