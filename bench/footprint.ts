import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { delay, median, range, sumBy } from "es-toolkit";
import pLimit from "p-limit";
import { withPage } from "./browser";
import { multiply } from "./fleet";
import { type Installation, withInstallation } from "./installation";
import { interleaved, ratios, type Report } from "./report";
import { everyAddress, firstScriptKilobytes } from "./scripts";

const RUNS_AT_ONCE = 2;
const SDK_CODE = /pulumirpc|registerResource|ACS3-HMAC|x-acs-action|X-Content-Sha256/;

function residentMegabytes(matches: (pid: number, group: number) => boolean): number {
  const rows = execFileSync("ps", ["-eo", "pid=,pgid=,rss="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  return sumBy(rows, ([pid = 0, group = 0, kilobytes = 0]) => (matches(pid, group) ? kilobytes / 1024 : 0));
}

/** The server with its waiting engine processes, once it has had time to settle. */
async function atRest(slipway: Installation): Promise<number> {
  await delay(10_000);
  const children = slipway.children();
  return residentMegabytes((pid) => pid === slipway.pid || children.includes(pid));
}

export function benchMemory(): Promise<Report> {
  return withInstallation(async (slipway) => {
    const limit = pLimit(RUNS_AT_ONCE);
    const runTimes = (count: number): Promise<unknown> =>
      limit.map(range(count), async () => slipway.apply(await slipway.planCluster()));
    // The first start made the database, and still holds the memory for that.
    await slipway.stop();
    await slipway.start();
    await runTimes(20);
    const early = await atRest(slipway);
    await runTimes(180);
    const late = await atRest(slipway);
    return ratios("MB", [["memory", late, early]]);
  });
}

async function peakOfOneRun(slipway: Installation): Promise<number> {
  const run = await slipway.planCluster();
  await delay(2000);
  const groups = slipway.children();
  let peak = 0;
  const watch = setInterval(
    () =>
      (peak = Math.max(peak, ...groups.map((child) => residentMegabytes((_pid, group) => group === child)))),
    50,
  );
  await slipway.apply(run).finally(() => clearInterval(watch));
  return peak;
}

/** Weighs all that a page fetches until it is at rest, such as its chart or blueprint. */
function allScriptKilobytes(slipway: Installation, path: string): Promise<number> {
  return withPage(slipway, async (page) => {
    const scripts: Promise<Buffer>[] = [];
    page.on(
      "response",
      (response) => response.request().resourceType() === "script" && scripts.push(response.body()),
    );
    await page.goto(path, { waitUntil: "networkidle" });
    const bodies = await Promise.all(scripts);
    if (bodies.some((body) => SDK_CODE.test(body.toString())))
      throw new Error(`${path} loads Pulumi or cloud SDK code`);
    return sumBy(bodies, (body) => gzipSync(body).length) / 1000;
  });
}

export function benchFootprint(): Promise<Report> {
  return withInstallation(async (slipway) => {
    const starts = await interleaved(3, { start: () => slipway.stop().then(() => slipway.start()) });
    const idle = await atRest(slipway);
    const perRun = await peakOfOneRun(slipway);
    const run = await slipway.apply(await slipway.planCluster());
    await slipway.seed((db) => multiply(db, 2));
    const table = [];
    for (const path of everyAddress(run))
      table.push({
        page: path.replace(/[\da-f-]{36}/, "ID"),
        first: await firstScriptKilobytes(slipway, path),
        all: await allScriptKilobytes(slipway, path),
      });
    return {
      table,
      figures: {
        "start-seconds": median(starts("start")) / 1000,
        "idle-mb": idle,
        "run-mb": perRun,
        "script-kb": Math.max(...table.map((row) => row.first)),
      },
    };
  });
}
