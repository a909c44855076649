const password = { loginMethod: "password", password: "Planted-Secret-9" };
const script = '#!/bin/sh\necho "${HOME}" `date` \\ 集群\n';

/**
 * For each blueprint: the values that its first preset lacks, its logical names (stored data, so pinned here),
 * how many nodes it runs, a change that updates the main resource in place, and one that replaces it.
 */
export const LIVES = {
  "ehpc-cluster": {
    values: password,
    names: ["cluster", "file-system", "mount-target", "security-group", "vpc", "vswitch"],
    nodes: 3,
    update: { description: "Folding" },
    replace: { computeCount: 3 },
  },
  "ehpc-cluster-v2": {
    values: password,
    names: ["cluster", "file-system", "mount-target", "queue-compute", "security-group", "vpc", "vswitch"],
    nodes: 3,
    update: { idleInterval: 15 },
    replace: { clusterMode: "Custom" },
  },
  "ack-cluster": {
    values: {
      laterAddons: [{ name: "metrics-server" }],
      newVswitches: [{ zoneId: "cn-hangzhou-j", cidrBlock: "10.0.0.0/22", podCidrBlock: "10.0.32.0/19" }],
    },
    names: ["cluster", "addon-metrics-server", "nodes-cn-hangzhou-j", "pods-cn-hangzhou-j", "vpc"],
    nodes: 0,
    update: { enableRrsa: true },
    replace: { slbInternetEnabled: true },
  },
  "ack-node-pool": {
    values: {
      ...password,
      userData: script,
      kubeletConfiguration: { maxPods: 64, evictionHard: { "memory.available": "300Mi" } },
    },
    pick: { clusterId: "ackClusters" },
    names: ["node-pool"],
    nodes: 2,
    update: { desiredSize: 0 },
    replace: { loginAsNonRoot: true },
  },
  "shared-storage": {
    values: {},
    names: ["file-system", "mount-target", "vpc", "vswitch"],
    nodes: 0,
    update: { description: "Datasets" },
    replace: undefined,
  },
  "elastigroup-gcp": {
    values: { availabilityZones: "us-central1-a, us-central1-b", shutdownScript: script },
    names: ["elastigroup"],
    nodes: 2,
    update: { desiredCapacity: 5 },
    // The provider updates every input of a GCP group in place.
    replace: undefined,
  },
  "elastigroup-aws": {
    values: {
      imageId: "ami-0123456789abcdef0",
      subnetIds: "subnet-1",
      securityGroups: "sg-1",
      userData: script,
    },
    names: ["elastigroup"],
    nodes: 2,
    update: { desiredCapacity: 5 },
    replace: { product: "SUSE Linux" },
  },
  "elastigroup-azure": {
    values: {
      ...password,
      resourceGroupName: "lab",
      network: { virtualNetworkName: "lab", resourceGroupName: "lab" },
    },
    names: ["elastigroup"],
    nodes: 2,
    update: { desiredCapacity: 5 },
    replace: { resourceGroupName: "other" },
  },
  "volcengine-ecs": {
    values: { ...password, userData: script },
    names: [
      "instance-1",
      "address-1",
      "associate-1",
      "attach-1-data",
      "security-group",
      "subnet",
      "volume-1-data",
      "vpc",
    ],
    nodes: 1,
    update: { instanceType: "ecs.g3i.2xlarge" },
    replace: { imageId: "image-sandboxvelinux" },
  },
};
