import { spotPrice } from "../fleet/spot-market";
import type { InstanceType } from "../machine";
import { noise } from "../noise";
import { notFound, Refusal } from "../refusal";
import type { Place } from "../tenant";

// The names are real. Every price and stock level is made up.

export const REGIONS: Record<string, { name: string; zones: string[] }> = {
  "cn-hangzhou": { name: "China (Hangzhou)", zones: ["-i", "-j", "-k"] },
  "cn-shanghai": { name: "China (Shanghai)", zones: ["-l", "-m", "-n"] },
  "cn-beijing": { name: "China (Beijing)", zones: ["-h", "-i", "-k"] },
  "ap-southeast-1": { name: "Singapore", zones: ["a", "b", "c"] },
  "eu-central-1": { name: "Germany (Frankfurt)", zones: ["a", "b", "c"] },
  "us-east-1": { name: "US (Virginia)", zones: ["a", "b"] },
};

export const EHPC_REGIONS = Object.entries(REGIONS)
  .filter(([RegionId]) => RegionId !== "us-east-1")
  .map(([RegionId, { name }]) => ({ RegionId, LocalName: name }));

export function zonesOf(region: string): string[] {
  return REGIONS[region]?.zones.map((suffix) => region + suffix) ?? [];
}

interface EcsType extends InstanceType {
  disks: string[];
}

const ESSD_ONLY = ["cloud_essd"];
const ANY_DISK = ["cloud_essd", "cloud_ssd", "cloud_efficiency"];
const SIZES = {
  large: 2,
  xlarge: 4,
  "2xlarge": 8,
  "3xlarge": 12,
  "4xlarge": 16,
  "6xlarge": 24,
  "8xlarge": 32,
  "16xlarge": 64,
};
const MEMORY_PER_CPU = { c: 2, g: 4, r: 8 };
const GENERATIONS = { "6": 0.95, "7": 1, "7a": 0.82, "8i": 1.08, "8a": 0.9 };

const GPU_TYPES: [id: string, cpu: number, memory: number, gpu: number, gpuModel: string, hourly: number][] =
  [
    ["gn6i-c4g1.xlarge", 4, 15, 1, "NVIDIA T4", 8.2],
    ["gn6v-c8g1.2xlarge", 8, 32, 1, "NVIDIA V100", 19.8],
    ["gn6v-c8g1.8xlarge", 32, 128, 4, "NVIDIA V100", 79.2],
    ["gn7i-c8g1.2xlarge", 8, 30, 1, "NVIDIA A10", 9.5],
    ["gn7i-c16g1.4xlarge", 16, 60, 1, "NVIDIA A10", 10.1],
    ["gn7i-c32g1.16xlarge", 64, 376, 2, "NVIDIA A10", 26.6],
    ["gn7e-c16g1.32xlarge", 128, 1000, 8, "NVIDIA A100", 278],
  ];

export const INSTANCE_TYPES: EcsType[] = [
  ...Object.entries(GENERATIONS).flatMap(([generation, factor]) =>
    Object.entries(MEMORY_PER_CPU).flatMap(([family, ratio]) =>
      Object.entries(SIZES).map(([size, cpu]) => ({
        id: `ecs.${family}${generation}.${size}`,
        cpu,
        memory: cpu * ratio,
        gpu: 0,
        gpuModel: "",
        hourly: cpu * (0.14 + 0.03 * ratio) * factor,
        disks: generation === "6" ? ANY_DISK : ESSD_ONLY,
      })),
    ),
  ),
  ...GPU_TYPES.map(([id, cpu, memory, gpu, gpuModel, hourly]) => ({
    id: `ecs.${id}`,
    cpu,
    memory,
    gpu,
    gpuModel,
    hourly,
    disks: ESSD_ONLY,
  })),
];

export function instanceType(id: unknown): EcsType {
  return (
    INSTANCE_TYPES.find((candidate) => candidate.id === id) ??
    notFound("InvalidInstanceType.NotFound", `instance type ${id}`)
  );
}

/** A region's first zone has no GPUs. Small types are always in stock; larger ones run out here and there. */
export function stockOf(
  type: EcsType,
  zone: string,
): "WithStock" | "ClosedWithStock" | "WithoutStock" | undefined {
  if (type.gpu > 0 && Object.keys(REGIONS).some((region) => zonesOf(region)[0] === zone)) return undefined;
  const random = type.cpu <= 16 ? 1 : noise("stock", type.id, zone);
  return random < 0.2 ? "WithoutStock" : random < 0.35 ? "ClosedWithStock" : "WithStock";
}

const DISK_HOURLY_PER_GIB: Record<string, number> = {
  PL0: 0.00105,
  PL1: 0.0021,
  PL2: 0.0042,
  PL3: 0.0084,
  cloud_ssd: 0.0014,
};

export function diskPrice(category: string, level: string, size: number): number {
  return size * (DISK_HOURLY_PER_GIB[category === "cloud_essd" ? level : category] ?? 0.0005);
}

/** A spot instance with no protection period costs this share of the market price. */
export const UNPROTECTED_SHARE = 0.9;

interface Launch {
  type: unknown;
  zone: string;
  disk?: unknown;
  spotLimit?: unknown;
}

/** Refuses what ECS would refuse to launch. */
export function validateLaunch({ tenant }: Place, { type: id, zone, disk, spotLimit }: Launch): void {
  const type = instanceType(id);
  const stock = stockOf(type, zone);
  if (!stock || stock === "WithoutStock") {
    throw new Refusal("OperationDenied.NoStock", `${type.id} is sold out in ${zone}.`, 403);
  }
  if (disk && !type.disks.includes(String(disk))) {
    throw new Refusal("InvalidSystemDiskCategory.ValueNotSupported", `${type.id} does not support ${disk}.`);
  }
  if (spotLimit && Number(spotLimit) < spotPrice(tenant, type, zone)) {
    throw new Refusal(
      "InvalidSpotPriceLimit.LowerThanPublicPrice",
      "The price limit is below the market price.",
    );
  }
}
