import { range } from "es-toolkit";
import { idFrom, noise } from "../noise";
import { Refusal } from "../refusal";
import { EHPC_CLUSTER } from "./ehpc";
import { EHPC_APPLICATIONS, EHPC_SYSTEMS } from "./images";
import { VSWITCH } from "./network";
import { byNumber, matches, required, type Action } from "./paging";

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
    const { deployMode, managerCount = 1, computeCount, withoutElasticIp, vswitchId } = cluster.properties;
    const entrance = deployMode === "Tiny" ? "Manager" : "Login";
    const counts = { Manager: managerCount, Login: entrance === "Login" ? 1 : 0, Compute: computeCount };
    const subnet = String(place.find(VSWITCH, vswitchId)?.properties.cidrBlock).replace(/\d+\/\d+$/, "");
    const nodes = Object.entries(counts)
      .flatMap(([role, count]) =>
        range(Number(count)).map((index) => ({ role, name: `${role.toLowerCase()}${index}` })),
      )
      .map(({ role, name }, index) => ({
        Id: idFrom("i-", cluster.id, name),
        HostName: name,
        Roles: { Role: [role] },
        IpAddress: subnet + (index + 1),
        PublicIpAddress: role === entrance && !withoutElasticIp ? publicAddress(cluster.id + name) : "",
      }));
    return byNumber(
      params,
      100,
      ["Nodes", "NodeInfo"],
      nodes.filter(({ Roles }) => matches(params.Role, Roles.Role[0])),
    );
  },
};
