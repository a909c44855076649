import * as z from "zod";
import { objectOrEmpty } from "@/lib/platform/json";
import {
  choice,
  cidr,
  cron,
  decimal,
  group,
  integer,
  list,
  script,
  text,
  toggle,
  token,
} from "@/lib/spec/controls";
import { is, rare, sticky, update, when } from "@/lib/spec/field";
import { asBase64, asListOfOne, asText } from "@/lib/spec/wire";
import {
  fallback,
  groupBasics,
  isEnabled,
  keyValue,
  metric,
  onDemandCount,
  operator,
  performAt,
  seconds,
  shareBy,
  size,
  spotShare,
  timeWindows,
} from "../shared/elastigroup-fields";

// Names and limits follow the provider's schema, and spotinst/elastigroup_gcp* in its Terraform source.
const unread = { unread: true } as const;

const machineType = token({
  placeholder: "n2-standard-4",
  suggestions: ["e2-standard-4", "n1-standard-4", "n2-standard-4", "n2d-standard-4", "c2-standard-8"],
});
const zone = token({ placeholder: "us-central1-a" });
const port = integer({ min: 1, max: 65_535 });

const strategy = {
  shareBy,
  preemptiblePercentage: spotShare,
  ondemandCount: onDemandCount,
  provisioningModel: choice(["SPOT", "PREEMPTIBLE"], { initial: "SPOT" }).optional(),
  fallbackToOndemand: fallback.optional(),
  revertToPreemptibles: asListOfOne(group({ performAt })).optional(),
  optimizationWindows: when(
    ({ spec }) => objectOrEmpty(spec.revertToPreemptibles).performAt === "timeWindow",
    timeWindows,
  ),
  drainingTimeout: seconds(),
  shouldUtilizeCommitments: toggle(rare).optional(),
};

const disk = group({
  boot: toggle().optional(),
  autoDelete: toggle({ initial: true }).optional(),
  initializeParams: asListOfOne(
    group({
      sourceImage: token({ max: 512, placeholder: "projects/debian-cloud/global/images/family/debian-12" }),
      diskType: token({ suggestions: ["pd-balanced", "pd-ssd", "pd-standard", "local-ssd"] }).optional(),
    }),
  ).optional(),
  source: token({ ...rare, max: 512 }).optional(),
  deviceName: token(rare).optional(),
  type: choice(["PERSISTENT", "SCRATCH"], rare).optional(),
  mode: choice(["READ_WRITE", "READ_ONLY"], rare).optional(),
  interface: choice(["SCSI", "NVME"], rare).optional(),
});

const machines = {
  instanceTypesOndemand: sticky(machineType.optional()),
  instanceTypesPreemptibles: sticky(list(machineType, { distinct: true }).optional()),
  instanceTypesCustoms: list(
    group({ vcpu: integer({ min: 1, max: 416 }), memoryGib: integer({ min: 1, unit: "GiB" }) }),
  ).optional(),
  gpu: asListOfOne(
    group(
      {
        type: token({ suggestions: ["nvidia-tesla-t4", "nvidia-tesla-v100", "nvidia-tesla-p100"] }),
        count: integer({ min: 1, max: 8, initial: 2 }),
      },
      unread,
    ),
  ).optional(),
  disks: sticky(list(disk, { ...unread, usual: true }).optional()),
  startupScript: asBase64(script()).optional(),
  shutdownScript: asBase64(script(rare)).optional(),
  instanceNamePrefix: token({
    ...rare,
    max: 25,
    rules: [[/^[a-z]([a-z\d-]*[a-z\d])?$/, "hostName"]],
  }).optional(),
  minCpuPlatform: text(rare).optional(),
  serviceAccount: token(rare).optional(),
  shieldedInstanceConfig: group(
    {
      enableSecureBoot: toggle({ initial: true }).optional(),
      enableIntegrityMonitoring: toggle({ initial: true }).optional(),
    },
    rare,
  ).optional(),
  labels: list(keyValue, { ...rare, distinct: "key" }).optional(),
  metadatas: list(keyValue, { ...rare, distinct: "key" }).optional(),
};

const backendService = group({
  serviceName: token(),
  locationType: choice(["global", "regional"]).optional(),
  scheme: when(is("locationType", "regional"), choice(["EXTERNAL", "INTERNAL"])),
  namedPorts: list(group({ name: token(), ports: list(asText(port)) })).optional(),
  backendBalancing: group(
    {
      backendBalancingMode: choice(["UTILIZATION", "RATE"]),
      maxRatePerInstance: when(is("backendBalancingMode", "RATE"), integer({ min: 1 })),
    },
    { usual: true, initial: { backendBalancingMode: "UTILIZATION" } },
  ).optional(),
});

const network = {
  availabilityZones: sticky(list(zone, { distinct: true, usual: true, suggested: true }).optional()),
  preferredAvailabilityZones: sticky(list(zone, { distinct: true }).optional()),
  networkInterfaces: sticky(
    list(
      group({
        network: token({ initial: "default" }),
        accessConfigs: list(
          group({
            name: text({ initial: "External NAT" }),
            type: choice(["ONE_TO_ONE_NAT"], { initial: "ONE_TO_ONE_NAT" }),
          }),
        ).optional(),
        aliasIpRanges: list(group({ ipCidrRange: cidr(), subnetworkRangeName: token() }), rare).optional(),
      }),
      { ...unread, usual: true },
    ).optional(),
  ),
  subnets: list(group({ region: token(), subnetNames: list(token()) }), unread).optional(),
  backendServices: list(backendService, { ...unread, ...update }).optional(),
  tags: list(token(), { ...rare, distinct: true }).optional(),
  ipForwarding: toggle(rare).optional(),
};

const policies = list(
  group({
    ...metric,
    statistic: token({
      initial: "average",
      suggestions: ["average", "sum", "minimum", "maximum"],
    }).optional(),
    operator: operator.optional(),
    threshold: decimal(),
    unit: token({ initial: "percent" }),
    actionType: choice(["adjustment", "percentageAdjustment", "setMinTarget", "updateCapacity"], {
      initial: "adjustment",
      usual: true,
    }).optional(),
    adjustment: integer({ min: 1, initial: 1 }).optional(),
    source: token({ ...rare, suggestions: ["stackdriver", "spectrum"] }).optional(),
    period: seconds(),
    evaluationPeriods: integer({ ...rare, min: 1 }).optional(),
    cooldown: seconds(),
  }),
  { distinct: "policyName" },
).optional();

const scaling = {
  scalingUpPolicies: policies,
  scalingDownPolicies: policies,
  scheduledTasks: list(
    group({
      cronExpression: cron(),
      taskType: choice(["setCapacity"], { initial: "setCapacity" }),
      targetCapacity: size.optional(),
      minCapacity: size.optional(),
      maxCapacity: size.optional(),
      isEnabled,
    }),
  ).optional(),
};

const HEALTH_CHECKS = ["BACKEND_SERVICE", "K8S_NODE"];

const operations = {
  healthCheckType: token({
    suggestions: HEALTH_CHECKS,
    rules: [[(type) => HEALTH_CHECKS.includes(type), "gcpHealthCheck"]],
  }).optional(),
  autoHealing: toggle().optional(),
  healthCheckGracePeriod: seconds({}),
  unhealthyDuration: seconds({}),
  integrationGke: group(
    {
      clusterId: token(),
      location: token(),
      autoUpdate: toggle().optional(),
      autoscaleIsEnabled: toggle().optional(),
      autoscaleIsAutoConfig: toggle(rare).optional(),
      autoscaleCooldown: sticky(seconds()),
      autoscaleDown: sticky(group({ evaluationPeriods: integer({ min: 1 }) }, rare).optional()),
      autoscaleHeadroom: sticky(
        group(
          {
            cpuPerUnit: integer().optional(),
            memoryPerUnit: integer({ unit: "MiB" }).optional(),
            numOfUnits: integer(),
          },
          rare,
        ).optional(),
      ),
      autoscaleLabels: sticky(list(keyValue, rare).optional()),
    },
    unread,
  ).optional(),
  integrationDockerSwarm: group({ masterHost: token(), masterPort: port }, unread).optional(),
};

export const steps = { basics: groupBasics, strategy, machines, network, scaling, operations };
export const schema = z.strictObject({
  ...groupBasics,
  ...strategy,
  ...machines,
  ...network,
  ...scaling,
  ...operations,
});
