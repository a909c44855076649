import type * as z from "zod";
import { choice, group, integer, ipv4, list, token } from "@/lib/spec/controls";
import { rare } from "@/lib/spec/field";
import { asText, flags, map } from "@/lib/spec/wire";

function count(options: Parameters<typeof integer>[0] = {}): z.ZodOptional<z.ZodType<string, number>> {
  return asText(integer({ ...rare, ...options })).optional();
}

/** An unset value keeps the node's default, which a tick box could not express. */
const setting = choice(["true", "false"], rare).optional();

export const kubeletConfiguration = group(
  {
    maxPods: count({ min: 1, advanced: false }),
    cpuManagerPolicy: choice(["none", "static"]).optional(),
    kubeReserved: map().optional(),
    systemReserved: map().optional(),
    evictionHard: map().optional(),
    evictionSoft: map(rare).optional(),
    evictionSoftGracePeriod: map(rare).optional(),
    featureGates: flags(rare).optional(),
    topologyManagerPolicy: choice(["none", "best-effort", "restricted", "single-numa-node"], rare).optional(),
    memoryManagerPolicy: token({ ...rare, suggestions: ["None", "Static"] }).optional(),
    reservedMemories: list(group({ numaNode: integer(), limits: map() }), rare).optional(),
    allowedUnsafeSysctls: list(token(), rare).optional(),
    clusterDns: list(ipv4(), rare).optional(),
    cpuCfsQuota: setting,
    cpuCfsQuotaPeriod: token({ ...rare, placeholder: "100ms" }).optional(),
    podPidsLimit: count({ min: -1, max: 4_194_304 }),
    containerLogMaxFiles: count({ min: 2 }),
    containerLogMaxSize: token({ ...rare, placeholder: "10Mi" }).optional(),
    containerLogMaxWorkers: count({ min: 1 }),
    containerLogMonitorInterval: token({ ...rare, placeholder: "10s" }).optional(),
    imageGcHighThresholdPercent: count({ max: 100, unit: "%" }),
    imageGcLowThresholdPercent: count({ max: 100, unit: "%" }),
    serializeImagePulls: setting,
    registryPullQps: count({ max: 50 }),
    registryBurst: count({ max: 100 }),
    eventRecordQps: count({ max: 50 }),
    eventBurst: count({ max: 100 }),
    kubeApiQps: count({ max: 50 }),
    kubeApiBurst: count({ max: 100 }),
    readOnlyPort: count({ max: 65_535 }),
    tracing: group(
      { endpoint: token(), samplingRatePerMillion: count({ advanced: false }) },
      rare,
    ).optional(),
  },
  rare,
);

const MAX_LIMIT = Number.MAX_SAFE_INTEGER;

export const containerdConfig = group(
  {
    registryMirrors: list(token({ max: 1024 })).optional(),
    insecureRegistries: list(token()).optional(),
    maxConcurrentDownloads: integer({ min: 1, max: 20 }).optional(),
    ignoreImageDefinedVolume: setting,
    limitCore: count({ max: MAX_LIMIT }),
    limitNoFile: count({ min: 1024, max: MAX_LIMIT }),
    limitMemLock: count({ min: 65_536, max: MAX_LIMIT }),
  },
  rare,
);
