import { mkdtempSync, rmSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PulumiCommand } from "@pulumi/pulumi/automation/index.js";
import { range } from "es-toolkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { openStack } from "../internals/stacks";
import { TESTED_CLI } from "../internals/versions";
import { Observer } from "./observer";

const lineOf = (event) => `${JSON.stringify(event)}\n`;
const deletionOf = (urn) => lineOf({ resourcePreEvent: { metadata: { op: "delete", urn } } });
const SUMMARY = lineOf({ summaryEvent: { resourceChanges: {} } });

/** The steps that are seen when the CLI is `cli`, which gets a function that writes to its event file. */
async function stepsFrom(cli) {
  const folder = mkdtempSync(join(tmpdir(), "slipway-observer-"));
  vi.stubEnv("SLIPWAY_CLI_VERSION", TESTED_CLI.oldest);
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(folder);
  const run = vi.spyOn(PulumiCommand.prototype, "run").mockImplementation(async (args) => {
    await cli((data) => appendFile(args[args.indexOf("--event-log") + 1], data));
    return { stdout: "", stderr: "" };
  });
  onTestFinished(() => {
    for (const spy of [cwd, run]) spy.mockRestore();
    rmSync(folder, { recursive: true });
  });
  const stack = await openStack({ stack: "lab", passphrase: "", encryptionSalt: "" });
  const observer = new Observer(new AbortController().signal, () => {}, false);
  const steps = await observer.stepsOf((options) => stack.previewDestroy(options));
  return steps.map(({ urn }) => urn);
}

test.each([1, 5000])(
  "%i steps that the CLI writes as it ends are all seen, once and in order",
  async (count) => {
    const urns = range(count).map((index) => `集群-${index}`);
    expect(await stepsFrom((write) => write(urns.map(deletionOf).join("") + SUMMARY))).toEqual(urns);
  },
);

test("a preview whose events stop early fails, so that a deletion cannot show as kept", async () => {
  await expect(stepsFrom((write) => write(deletionOf("queue")))).rejects.toThrow("incomplete");
});

test("a damaged event fails the preview, and is not quoted", async () => {
  await expect(stepsFrom((write) => write(`Planted-Secret\n${SUMMARY}`))).rejects.toThrow(
    "The engine's report of the plan is incomplete. Try again.",
  );
});

test("a CLI that is killed in the middle of a line is reported as killed", async () => {
  const killed = async (write) => {
    await write(deletionOf("queue").slice(0, 20));
    throw new Error("Command was killed with SIGKILL");
  };
  await expect(stepsFrom(killed)).rejects.toThrow("killed with SIGKILL");
});
