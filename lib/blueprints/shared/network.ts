import { compact, uniq } from "es-toolkit";
import * as z from "zod";
import type { Catalog } from "@/lib/clouds/types";
import { type Declaration, ref, type Ref } from "@/lib/engine/program";
import type { Issue } from "@/lib/platform/issues";
import type { Json, JsonObject } from "@/lib/platform/json";
import { addressCount, contains } from "@/lib/spec/cidr";
import { choice, cidr, list, picker } from "@/lib/spec/controls";
import { type Condition, is, when } from "@/lib/spec/field";
import type { CheckContext, DiagramNode, Target } from "../blueprint";
import { ownerTags } from "../tags";
import * as resource from "./network-resources";
import { checkOwnRanges, proposeRanges } from "./own-switches";
import { findOption, from } from "./sources";

/** A vSwitch reserves its first address and its last three. */
export const RESERVED_ADDRESSES = 4;

export const newOrExisting = choice(["new", "existing"], { initial: "new" });

/** Whatever lies inside a new VPC is new too. */
function isNew(sourceField: string): Condition {
  return ({ siblings }) => siblings[sourceField] !== "existing";
}

/** The VPC, the vSwitch and the security group can each be new or existing. */
export const networkFields = {
  vpcSource: newOrExisting,
  vpcCidr: when(is("vpcSource", "new"), cidr({ initial: "10.0.0.0/16", prefix: [8, 28] })),
  vpcId: when(is("vpcSource", "existing"), picker(from("vpcs"))),
  vswitchSource: when(is("vpcSource", "existing"), newOrExisting),
  vswitchCidr: when(
    isNew("vswitchSource"),
    cidr({ initial: "10.0.0.0/24", suggested: true, prefix: [16, 29] }),
  ),
  vswitchId: when(
    is("vswitchSource", "existing"),
    picker(from("vswitches", ({ spec }) => ({ vpcId: spec.vpcId, zoneId: spec.zoneId }))),
  ),
  securityGroupSource: when(is("vpcSource", "existing"), newOrExisting),
  sshSources: when(
    isNew("securityGroupSource"),
    list(cidr({ placeholder: "203.0.113.0/24" }), { max: 20, change: "update" }).optional(),
  ),
  securityGroupId: when(
    is("securityGroupSource", "existing"),
    picker(from("securityGroups", ({ spec }) => ({ vpcId: spec.vpcId }))),
  ),
};

export const NETWORK_FIELDS = z.object(networkFields).keyof().options;

/** An imported resource uses its network as it is. */
export async function existingNetwork(
  vpcId: Json | undefined,
  vswitchId: Json | undefined,
  catalog: Catalog,
): Promise<JsonObject> {
  const { facts } = (await findOption(catalog, "vswitches", vswitchId)) ?? {};
  return {
    vpcSource: "existing",
    vswitchSource: "existing",
    securityGroupSource: "existing",
    vpcId: vpcId || facts?.vpcId,
    vswitchId,
    zoneId: facts?.zoneId,
  };
}

export type NetworkSpec = Partial<z.infer<z.ZodObject<typeof networkFields>>> & { zoneId?: string };

export function networkRules({ vpcCidr, vswitchCidr, sshSources }: NetworkSpec, nodes: number): Issue[] {
  const issues: Issue[] = [];
  if (vpcCidr && vswitchCidr && !contains(vpcCidr, vswitchCidr)) {
    issues.push({ path: "vswitchCidr", code: "outsideVpc", params: { vpc: vpcCidr } });
  }
  const free = vswitchCidr ? addressCount(vswitchCidr) - RESERVED_ADDRESSES : Infinity;
  if (free < nodes) issues.push({ path: "vswitchCidr", code: "tooFewAddresses", params: { free, nodes } });
  if (sshSources?.includes("0.0.0.0/0"))
    issues.push({ path: "sshSources", code: "openToWorld", warning: true });
  return issues;
}

export async function checkNetwork(
  { vpcId, vswitchId, vswitchCidr }: NetworkSpec,
  nodes: number,
  context: CheckContext,
): Promise<Issue[]> {
  if (vswitchCidr || !vpcId) return checkOwnRanges(vpcId, [["vswitchCidr", vswitchCidr]], context);
  const vswitch = await findOption(context.catalog, "vswitches", vswitchId, { vpcId });
  const free = Number(vswitch?.facts?.freeAddresses ?? Infinity);
  // A deployment's own nodes use some of the addresses, so a shortage only warns once it exists.
  const warning = context.owned.length > 0;
  return free < nodes
    ? [{ path: "vswitchId", code: "tooFewAddresses", params: { free, nodes }, warning }]
    : [];
}

export async function suggestNetwork(
  { vpcId, vswitchSource }: NetworkSpec,
  catalog: Catalog,
): Promise<{ vswitchCidr?: string }> {
  return vpcId && vswitchSource === "new"
    ? { vswitchCidr: (await proposeRanges(vpcId, [24], catalog))[0] }
    : {};
}

export interface Network {
  vpcId: string | Ref;
  vswitchId: string | Ref;
  securityGroupId: string | Ref;
}

export function declareSubnet(
  spec: NetworkSpec,
  target: Target,
): Omit<Network, "securityGroupId"> & { resources: Declaration[] } {
  const tags = ownerTags(target);
  const vpc = resource.vpc("vpc", { vpcName: target.name, cidrBlock: spec.vpcCidr, tags });
  const vpcId = spec.vpcId ?? ref(vpc);
  const vswitch = resource.vswitch("vswitch", {
    vswitchName: target.name,
    vpcId,
    zoneId: spec.zoneId,
    cidrBlock: spec.vswitchCidr,
    tags,
  });
  return {
    resources: compact([!spec.vpcId && vpc, !spec.vswitchId && vswitch]),
    vpcId,
    vswitchId: spec.vswitchId ?? ref(vswitch),
  };
}

export function declareNetwork(spec: NetworkSpec, target: Target): Network & { resources: Declaration[] } {
  const { resources, vpcId, vswitchId } = declareSubnet(spec, target);
  const tags = ownerTags(target);
  const group = resource.securityGroup("security-group", { securityGroupName: target.name, vpcId, tags });
  const securityGroupId = spec.securityGroupId ?? ref(group);
  // Each rule is named after its range, so that removing one leaves the others alone.
  const rules = uniq(spec.sshSources ?? []).map((cidrIp) =>
    resource.securityGroupRule(`ssh-${cidrIp}`, {
      securityGroupId,
      type: "ingress",
      ipProtocol: "tcp",
      portRange: "22/22",
      nicType: "intranet",
      cidrIp,
    }),
  );
  return {
    resources: compact([...resources, !spec.securityGroupId && group, ...rules]),
    vpcId,
    vswitchId,
    securityGroupId,
  };
}

export function networkDiagram(
  spec: NetworkSpec,
  guarded: DiagramNode[],
  beside: DiagramNode[] = [],
): DiagramNode {
  const guard: DiagramNode = {
    label: "securityGroup",
    kind: "guard",
    detail: spec.securityGroupId,
    existing: spec.securityGroupSource === "existing",
    children: guarded,
  };
  const vswitch: DiagramNode = {
    label: "vswitch",
    kind: "area",
    detail: [spec.vswitchId ?? spec.vswitchCidr, spec.zoneId].filter(Boolean).join(" · "),
    existing: spec.vswitchSource === "existing",
    children: [guard, ...beside],
  };
  return vpcDiagram(spec, [vswitch]);
}

export function vpcDiagram({ vpcId, vpcCidr, vpcSource }: NetworkSpec, children: DiagramNode[]): DiagramNode {
  return {
    label: "vpc",
    kind: "area",
    detail: vpcId ?? vpcCidr,
    existing: vpcSource === "existing",
    children,
  };
}
