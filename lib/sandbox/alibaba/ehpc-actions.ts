import { runningIn } from "../fleet/machines";
import { noise } from "../noise";
import { type Action, byNumber, matches, required } from "../paging";
import { Refusal } from "../refusal";
import { EHPC_CLUSTER } from "./ehpc";
import { EHPC_JOB_ACTIONS } from "./ehpc-jobs";
import { EHPC_APPLICATIONS, EHPC_SYSTEMS } from "./images";
import { EHPC_REGIONS } from "./market";
import { hostIn, VSWITCH } from "./network";

/** From a range kept for documentation, so that it is nobody's machine. */
export function publicAddress(seed: string): string {
  return `203.0.113.${1 + Math.floor(noise(seed) * 250)}`;
}

export const EHPC_ACTIONS: Record<string, Action> = {
  ListClusters: (params, place) =>
    byNumber(
      params,
      50,
      ["Clusters", "ClusterInfoSimple"],
      place.all(EHPC_CLUSTER).map(({ id, properties }) => ({ Id: id, Name: properties.clusterName })),
    ),
  ListRegions: () => ({ Regions: { RegionInfo: EHPC_REGIONS } }),
  ...EHPC_JOB_ACTIONS,

  ListImages: () => ({
    OsTags: { OsInfo: Object.keys(EHPC_SYSTEMS).map((OsTag) => ({ OsTag, Architecture: "x86_64" })) },
  }),
  ListSoftwares: (params) => ({
    Softwares: {
      SoftwareInfo: Object.entries(EHPC_SYSTEMS)
        .filter(([osTag]) => matches(params.OsTag, osTag))
        .flatMap(([OsTag, schedulers]) =>
          schedulers.flatMap((SchedulerType) =>
            ["nis", "ldap"].map((AccountType) => ({
              OsTag,
              SchedulerType,
              AccountType,
              Applications: { ApplicationInfo: EHPC_APPLICATIONS },
            })),
          ),
        ),
    },
  }),
  ListNodes(params, place) {
    const cluster = place.find(EHPC_CLUSTER, required(params, "ClusterId"));
    if (!cluster) throw new Refusal("ClusterNotFound", "The cluster does not exist.", 404);
    const { deployMode, withoutElasticIp, vswitchId } = cluster.properties;
    const entrance = deployMode === "Tiny" ? "Manager" : "Login";
    const nodes = runningIn(place)
      .filter(({ owner }) => owner === cluster.id)
      .map(({ id, name, pool }, index) => ({
        Id: id,
        HostName: name,
        Roles: { Role: [pool] },
        IpAddress: hostIn(place.find(VSWITCH, vswitchId), index + 1),
        PublicIpAddress: pool === entrance && !withoutElasticIp ? publicAddress(id) : "",
      }));
    return byNumber(
      params,
      100,
      ["Nodes", "NodeInfo"],
      nodes.filter(({ Roles }) => matches(params.Role, Roles.Role[0])),
    );
  },
};
