import { once } from "es-toolkit";
import * as z from "zod";
import { dayOf } from "@/lib/platform/calendar";
import { permissionProbe, type Probe, type ReadinessCheck, runProbes, VCPU_QUOTAS } from "../readiness";
import type { ReadList } from "../types";
import type { AlibabaApi } from "./api";
import { billPage } from "./bills";
import { sdks } from "./sdks";

const CONSOLE_DOMAINS = { china: "console.aliyun.com", international: "console.alibabacloud.com" };

const EHPC_ROLES = ["AliyunServiceRoleForEHPC", "AliyunECSInstanceForEHPCRole"];

/** The roles that ACK assumes for any cluster, for autoscaling and for managed pools, by the check's id. */
const ACK_ROLES = {
  "role:ack": [
    "AliyunCSDefaultRole",
    "AliyunCSManagedKubernetesRole",
    "AliyunCSManagedNetworkRole",
    "AliyunCSManagedCsiRole",
    "AliyunCSManagedCmsRole",
    "AliyunCSManagedLogRole",
  ],
  "role:ackAutoscaling": ["AliyunCSManagedAutoScalerRole"],
  "role:ackManagedPools": ["AliyunCSManagedNlcRole"],
};

/** ACK scales a node pool through the service OOS, which assumes this role. */
const NODE_POOL_ROLE = "AliyunOOSLifecycleHook4CSRole";

type ConsoleOf = (product: string) => string;

function roleProbes(api: AlibabaApi, consoleOf: ConsoleOf): Probe[] {
  const granted = once(async () => {
    const roles = Object.values(ACK_ROLES).flatMap((names) =>
      names.map((name) => new sdks.cs.CheckServiceRoleRequestRoles({ name })),
    );
    const request = new sdks.cs.CheckServiceRoleRequest({ roles });
    const body = await api.call(sdks.cs, (cs) => cs.checkServiceRole(request));
    return (body?.roles ?? []).flatMap(({ name, granted }) => (granted ? [name] : []));
  });
  const roleProbe = (id: string, RoleName: string, link: string): Probe => ({
    id,
    remedy: "role",
    subject: RoleName,
    link,
    action: "ram:GetRole",
    failureCodes: /EntityNotExist/,
    run: () =>
      api.rpc({
        host: "ram.aliyuncs.com",
        version: "2015-05-01",
        method: "POST",
        action: "GetRole",
        query: { RoleName },
        response: z.object({}),
      }),
  });
  const grantLink = (Service: string, names: string[]): string => {
    const Roles = names.map((RoleName) => ({ RoleName, TemplateId: RoleName }));
    const request = JSON.stringify({ Services: [{ Service, Roles }], ReturnUrl: consoleOf("cs") });
    return `${consoleOf("ram")}role/authorization?${new URLSearchParams({ request })}`;
  };
  return [
    ...EHPC_ROLES.map((name) => roleProbe(`role:${name}`, name, consoleOf("ehpc"))),
    roleProbe("role:ackNodePools", NODE_POOL_ROLE, grantLink("OOS", [NODE_POOL_ROLE])),
    ...Object.entries(ACK_ROLES).map(([id, names]): Probe => ({
      id,
      remedy: "role",
      subject: names.join(", "),
      // No call tells whether ACK is opened. Its console opens it and grants the default roles in one go.
      link: names.length > 1 ? consoleOf("cs") : grantLink("CS", names),
      action: "cs:CheckServiceRole",
      async run() {
        const grantedRoles = await granted();
        const missing = names.filter((name) => !grantedRoles.includes(name));
        return missing.length > 0 ? { ok: false, subject: missing.join(", ") } : undefined;
      },
    })),
  ];
}

function limitProbes(api: AlibabaApi, consoleOf: ConsoleOf): Probe[] {
  const attributes = once(async () => {
    const request = new sdks.ecs.DescribeAccountAttributesRequest({ regionId: api.region });
    const body = await api.call(sdks.ecs, (ecs) => ecs.describeAccountAttributes(request));
    return new Map(
      body?.accountAttributeItems?.accountAttributeItem?.map(({ attributeName, attributeValues }) => [
        attributeName,
        attributeValues?.valueItem?.[0]?.value,
      ]),
    );
  });
  const action = "ecs:DescribeAccountAttributes";
  const vcpus = (id: string, kind: string): Probe => ({
    id,
    remedy: "quota",
    subject: `max-${kind}-instance-vcpu-count`,
    link: consoleOf("quotas"),
    action,
    async run() {
      const all = await attributes();
      const left =
        Number(all.get(`max-${kind}-instance-vcpu-count`)) -
        Number(all.get(`used-${kind}-instance-vcpu-count`));
      return Number.isNaN(left) ? undefined : { ok: left > 0, left: Math.max(0, left) };
    },
  });
  return [
    vcpus(VCPU_QUOTAS.onDemand, "postpaid"),
    vcpus(VCPU_QUOTAS.spot, "spot"),
    {
      id: "quota:ackClusters",
      remedy: "quota",
      subject: "cluster_quota",
      link: consoleOf("quotas"),
      action: "cs:DescribeUserQuota",
      onlyForNew: true,
      async run() {
        const everywhere = new sdks.cs.DescribeClustersV1Request({ pageNumber: 1, pageSize: 1 });
        const quota = await api.call(sdks.cs, (cs) => cs.describeUserQuota());
        const clusters = await api.call(sdks.cs, (cs) => cs.describeClustersV1(everywhere));
        return { ok: (clusters?.pageInfo?.totalCount ?? 0) < (quota?.clusterQuota ?? Infinity) };
      },
    },
    {
      id: "identity",
      remedy: "identity",
      subject: api.region,
      link: consoleOf("account"),
      action,
      always: true,
      // Only the regions of the Chinese mainland require real-name verification.
      run: async () => ({
        ok:
          !/^cn-(?!hongkong)/.test(api.region) ||
          (await attributes()).get("real-name-authentication") !== "false",
      }),
    },
  ];
}

/** Permissions are probed through `list`, so with the same calls that a wizard makes. */
export function alibabaReadiness(
  api: AlibabaApi,
  billing: AlibabaApi,
  site: keyof typeof CONSOLE_DOMAINS,
  list: ReadList,
): Promise<ReadinessCheck[]> {
  const consoleOf: ConsoleOf = (product) => `https://${product}.${CONSOLE_DOMAINS[site]}/`;
  const policies = `${consoleOf("ram")}policies`;

  return runProbes(
    [
      permissionProbe("ecs:DescribeKeyPairs", policies, () => list("keyPairs"), true),
      permissionProbe("vpc:DescribeVpcs", policies, () => list("vpcs"), true),
      permissionProbe("ehpc:ListClusters", policies, () => list("ehpcV2Clusters")),
      permissionProbe("bssapi:DescribeInstanceBill", policies, () => billPage(billing, dayOf(new Date()), 1)),
      permissionProbe("cs:DescribeClustersV1", policies, () => list("ackClusters")),
      {
        ...permissionProbe("nas:DescribeFileSystems", consoleOf("nas"), () => list("fileSystems")),
        id: "service:nas",
        remedy: "service",
        subject: "NAS",
        failureCodes: /User\.Disabled/,
      },
      ...["ehpc", "ehpcV2"].map((product): Probe => ({
        id: `region:${product}`,
        remedy: "region",
        subject: "E-HPC",
        link: consoleOf("ehpc"),
        action: "ehpc:ListRegions",
        run: async () => ({
          ok: (await list(`${product}Regions`)).some(({ value }) => value === api.region),
        }),
      })),
      ...roleProbes(api, consoleOf),
      ...limitProbes(api, consoleOf),
      {
        id: "balance",
        remedy: "balance",
        subject: "",
        link: consoleOf("billing-cost"),
        // The three c's are Alibaba Cloud's own spelling.
        action: "bss:DescribeAcccount",
        always: true,
        async run() {
          const body = await billing.call(sdks.bss, (bss) => bss.queryAccountBalance());
          const { availableAmount = "0", currency = "" } = body?.data ?? {};
          const amount = Number(availableAmount.replaceAll(",", ""));
          // The international site charges a card afterwards, so its balance is usually zero.
          return {
            ok: site === "china" ? amount > 0 : amount >= 0,
            subject: `${availableAmount} ${currency}`,
          };
        },
      },
    ],
    policies,
  );
}
