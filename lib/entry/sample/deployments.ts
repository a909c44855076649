import type { JsonObject } from "@/lib/platform/json";

const project = (value: string): JsonObject[] => [{ key: "project", value }];
const POOL_TYPES = ["ecs.c7.2xlarge", "ecs.c8a.2xlarge"];

interface SampleDeployment {
  name: string;
  blueprintId: string;
  preset: string;
  values: JsonObject;
  /** The budget is monthly, and in the Sandbox's yuan. */
  budget?: string;
  /** The account's markets never sell out, because nothing would replace this deployment's reclaimed machine. */
  steady?: boolean;
}

export const SAMPLE_DEPLOYMENTS: SampleDeployment[] = [
  {
    name: "sample-training",
    blueprintId: "ack-node-pool",
    preset: "spot",
    budget: "3000",
    values: {
      keyName: "lab-key",
      tags: project("vision"),
      scalingConfig: { minSize: 6, maxSize: 16, type: "spot" },
      instanceTypes: POOL_TYPES,
      spotStrategy: "SpotWithPriceLimit",
      spotPriceLimits: POOL_TYPES.map((instanceType) => ({ instanceType, priceLimit: "0.68" })),
    },
  },
  {
    name: "sample-folding",
    blueprintId: "ehpc-cluster-v2",
    preset: "small",
    values: {
      keyPairName: "lab-key",
      tags: project("proteins"),
      queues: [
        {
          ...{ queueName: "spot", minCount: 4, maxCount: 8, enableScaleOut: true, enableScaleIn: true },
          computeNodes: [
            {
              instanceType: "ecs.c7.4xlarge",
              spotStrategy: "SpotAsPriceGo",
              systemDisk: { category: "cloud_essd", size: 40 },
            },
          ],
        },
      ],
    },
  },
  {
    name: "sample-render",
    blueprintId: "elastigroup-gcp",
    preset: "service",
    values: { desiredCapacity: 6, labels: project("vision") },
  },
  {
    name: "idle-sample-desktop",
    blueprintId: "volcengine-ecs",
    preset: "spotBatch",
    steady: true,
    values: { instanceCount: 1, keyPairName: "lab-key", tags: project("proteins") },
  },
];
