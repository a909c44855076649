import { choice, cidr, group, integer, list, picker, text, toggle, token } from "@/lib/spec/controls";
import {
  type Change,
  type Condition,
  has,
  is,
  not,
  rare,
  replace,
  type Scope,
  sticky,
  unlessImported,
  when,
} from "@/lib/spec/field";
import { newOrExisting } from "../shared/network";
import { reusesOldRange } from "../shared/own-switches";
import { from } from "../shared/sources";

export const managed: Condition = ({ spec }) => spec.kind !== "dedicated";
export const dedicated = not(managed);

/** A dedicated cluster is replaced for these inputs, whatever a managed cluster does. */
export function ifManaged(change: Change): (scope: Scope) => Change {
  return (scope) => (managed(scope) ? change : "replace");
}

export const atCreation = { change: "ignored", unread: true } as const;

const existing = is("vpcSource", "existing");
const existingSwitches = is("vswitchSource", "existing");
const terway: Condition = ({ spec }) => spec.networkPlugin === "terway";
const vswitch = picker(from("vswitches", ({ spec }) => ({ vpcId: spec.vpcId })));

export const network = {
  networkPlugin: unlessImported(choice(["terway", "flannel"], { initial: "terway", cards: true })),
  vpcSource: newOrExisting,
  vpcCidr: when(not(existing), cidr({ initial: "10.0.0.0/16", prefix: [8, 28] })),
  vpcId: when(existing, picker(from("vpcs"))),
  vswitchSource: when(existing, choice(["new", "existing"], { initial: "existing" })),
  newVswitches: when(
    not(existingSwitches),
    list(
      group({
        zoneId: picker(from("zones")),
        cidrBlock: cidr({ ...replace, prefix: [16, 29] }),
        podCidrBlock: when(terway, cidr({ prefix: [16, 29] })),
      }),
      {
        max: 5,
        distinct: "zoneId",
        suggested: true,
        // A dedicated cluster places its masters in this order.
        unordered: managed,
        forbids: reusesOldRange,
        change: (scope) => (terway(scope) ? "replace" : ifManaged("update")(scope)),
      },
    ),
  ),
  vswitchIds: when(
    existingSwitches,
    when(managed, list(vswitch, { max: 5, distinct: true, change: "update" })),
  ),
  masterVswitchIds: when(existingSwitches, when(dedicated, list(vswitch, { max: 5 }))),
  podVswitchIds: when(
    existingSwitches,
    when(terway, list(vswitch, { max: 10, distinct: true, unordered: true, ...atCreation })),
  ),
  // An imported cluster has the next two fields if it runs Flannel.
  podCidr: when(not(terway), cidr({ initial: "172.20.0.0/16", prefix: [8, 24] }).optional()),
  nodeCidrMask: when(not(terway), integer({ min: 24, max: 28, initial: 25 }).optional()),
  serviceCidr: cidr({ initial: "192.168.0.0/16", prefix: [16, 24] }),
  newNatGateway: unlessImported(toggle({ ...atCreation, initial: true })),
  slbInternetEnabled: unlessImported(toggle({ ...atCreation, initial: false })),
  securityGroupId: sticky(
    when(
      existing,
      picker(
        from("securityGroups", ({ spec }) => ({ vpcId: spec.vpcId })),
        { ...rare, change: ifManaged("update") },
      ).optional(),
    ),
  ),
  isEnterpriseSecurityGroup: sticky(
    when(
      not(has("securityGroupId")),
      toggle({ ...rare, initial: true, unread: true, change: ifManaged("ignored") }).optional(),
    ),
  ),
  proxyMode: choice(["ipvs", "iptables", "nftables"], { ...rare, initial: "ipvs" }).optional(),
  ipStack: sticky(when(managed, choice(["ipv4", "dual"], rare).optional())),
  clusterDomain: token({ ...rare, placeholder: "cluster.local" }).optional(),
  customSan: text({ ...rare, max: 1024, change: ifManaged("update") }).optional(),
  controlPlaneEndpointsConfig: sticky(
    when(
      managed,
      group(
        {
          internalDnsConfig: group({
            enabled: toggle({ initial: true }),
            bindVpcs: list(picker(from("vpcs")), { distinct: true }).optional(),
          }).optional(),
          loadBalancersConfigs: list(
            group({ endpointType: choice(["private", "public"]), loadBalancerId: token().optional() }),
            { max: 2, distinct: "endpointType" },
          ).optional(),
        },
        { ...rare, change: "update" },
      ).optional(),
    ),
  ),
};
