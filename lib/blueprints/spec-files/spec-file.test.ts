import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { readSpecFile, readSpecText } from "./spec-file";

const kindOf = async (id) => ({ id, blueprint: await loadBlueprint(id) });
const [instances, pool] = [await kindOf("volcengine-ecs"), await kindOf("ack-node-pool")];
const yaml = readFileSync("test/fixtures/instances.yaml", "utf8");
const request = readFileSync("test/fixtures/create-node-pool.json", "utf8");

test.each([
  ["as it is", yaml],
  [
    "copied from a web page",
    `\`\`\`yaml\n${yaml.replace(/^ +|: /gm, (spaces) => spaces.replaceAll(" ", "\u00A0"))}\`\`\`\n`,
  ],
  ["with a BOM and CRLF", `\uFEFF${yaml.replaceAll("\n", "\r\n")}`],
  [
    "in other letter case, with a decimal comma",
    yaml
      .replace("SpotWithPriceLimit", "spotwithpricelimit")
      .replace("1.50", "1,50")
      .replace("volcengine-ecs", "Volcengine-ECS"),
  ],
])("reads a spec file %s", async (_how, text) => {
  const { file, issues } = await readSpecFile(instances, new Blob([text]));
  expect(issues).toEqual([]);
  expect(file).toMatchObject({
    name: "render",
    region: "cn-shanghai",
    spec: {
      instanceCount: 4,
      description: "渲染 nodes",
      spotStrategy: "SpotWithPriceLimit",
      spotPriceLimit: "1.50",
      tags: [{ key: "release", value: "1.30" }],
      userData: "#!/bin/sh\necho hi\n",
    },
  });
});

test.each([
  ["instanceCount: 4", "instanceCount: 400", { line: 7, path: "spec.instanceCount", code: "maxValue" }],
  ["instanceCount: 4", "instanceCuont: 4", { line: 7, path: "spec.instanceCuont", code: "unknownField" }],
  ["instanceCount: 4", "instanceCount: 4\n  instanceCount: 5", { line: 8, code: "syntax" }],
  ["100.0/24", "100.1/24", { line: 18, path: "spec.sshSources.0", code: "cidrHostBits" }],
  ["volcengine-ecs", "ack-cluster", { line: 1, code: "otherBlueprint" }],
  ["specVersion: 1", "specVersion: 2", { line: 2, code: "newerSpec" }],
  ["region:", "regoin:", { line: 4, path: "regoin", code: "unknownField" }],
  ["lab-key", "*nowhere", { code: "syntax" }],
  [yaml, "just some words", { code: "notASpecFile" }],
])("refuses a file in which %j became %j", (from, to, issue) => {
  expect(readSpecText(instances, yaml.replace(from, to))).toMatchObject({ issues: [issue] });
  expect(readSpecText(instances, yaml.replace(from, to)).file).toBeUndefined();
});

test("says which values it leaves out", () => {
  const { file, issues } = readSpecText(
    instances,
    `${yaml.replace("SpotWithPriceLimit", "NoSpot")}  password: Planted-Secret-3\n`,
  );
  expect(issues.map(({ line, code }) => [line, code])).toEqual([
    [10, "doesNotApply"],
    [19, "secretLeftOut"],
  ]);
  expect(JSON.stringify(file)).not.toMatch(/Planted|1\.50/);
});

test("refuses a file over 1 MB without reading it, and one that is not UTF-8", async () => {
  const huge = { size: 1024 * 1024 + 1, arrayBuffer: () => expect.unreachable("It was read") };
  expect((await readSpecFile(instances, huge)).issues[0].code).toBe("fileTooLarge");
  expect(readSpecText(instances, "集".repeat(400_000)).issues[0].code).toBe("fileTooLarge");
  expect(
    (await readSpecFile(instances, new Blob([Buffer.from(`\uFEFF${yaml}`, "utf16le")]))).issues[0].code,
  ).toBe("notUtf8");
});

test("reads ACK's CreateClusterNodePool body, and names what it has no field for", () => {
  const { file, issues } = readSpecText(pool, request);
  expect(issues).toMatchObject([
    { path: "scaling_group.enable_high_density_mode", code: "notTaken", line: expect.any(Number) },
  ]);
  expect(file.spec).toMatchObject({
    nodePoolName: "spot-workers",
    sizing: "autoscaling",
    scalingConfig: { minSize: 0, maxSize: 12, type: "spot" },
    spotPriceLimits: [{ instanceType: "ecs.c7.2xlarge", priceLimit: "0.90" }],
    onDemandBaseCapacity: 0,
    dataDisks: [{ size: 200, name: "scratch", autoFormat: "true", mountTarget: "/scratch" }],
    keyName: "lab-key",
    installCloudMonitor: false,
    runtimeName: "containerd",
    userData: "#!/bin/sh\necho hi\n",
    kubeletConfiguration: { kubeApiQps: 20, evictionHard: [{ key: "memory.available", value: "300Mi" }] },
    management: { enable: true, maxUnavailable: 2 },
  });
});

test("an error in that body is named by the body's own path and line", () => {
  const text = request.replace('"system_disk_size": 120', '"system_disk_size": 5');
  const line = text.split("\n").findIndex((row) => row.includes("system_disk_size")) + 1;
  expect(readSpecText(pool, text).issues[0]).toMatchObject({
    path: "scaling_group.system_disk_size",
    code: "minValue",
    line,
  });
});
