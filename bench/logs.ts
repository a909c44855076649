import { once } from "node:events";
import { get } from "node:http";
import { createInterface } from "node:readline";
import type { Page } from "@playwright/test";
import { sql } from "drizzle-orm";
import { delay, mapValues, median, range } from "es-toolkit";
import type { RunUpdate } from "@/lib/provisioning/runs/follow-run";
import { runEvents } from "@/lib/provisioning/tables";
import { withPage } from "./browser";
import { type Installation, withInstallation } from "./installation";
import { interleaved, p95, ratios, type Report, timed } from "./report";

const ROUNDS = 7;

/** Resolves once the stream is open. `delays` then gives each new event's way from the engine, in milliseconds. */
function watch({ url, cookie }: Installation, runId: string): Promise<{ delays: Promise<number[]> }> {
  return new Promise((resolve, reject) => {
    get(`${url}/api/runs/${runId}/events`, { headers: { cookie } }, (response) => {
      if (response.statusCode !== 200) return reject(new Error(`A stream answered ${response.statusCode}`));
      const received: { at: number; line: string }[] = [];
      const lines = createInterface(response).on(
        "line",
        (line) =>
          line.startsWith("data: ") && received.push({ at: Date.now(), line }) === 1 && resolve({ delays }),
      );
      // The first message is the plan's log. The rest is parsed afterwards, so that no viewer waits for another.
      const delays = once(lines, "close")
        .then(() => delay(200))
        .then(() =>
          received.slice(1).flatMap(({ at, line }) => {
            const update: RunUpdate = JSON.parse(line.slice("data: ".length));
            return update.events.map(({ event }) => at - Date.parse(event.at));
          }),
        );
    }).on("error", reject);
  });
}

async function delaysWith(slipway: Installation, viewers: number): Promise<number[]> {
  const run = await slipway.planCluster();
  await delay(1500);
  // The engine is held until everyone is watching.
  const waiting = slipway.children();
  for (const pid of waiting) process.kill(pid, "SIGSTOP");
  await slipway.api("POST", `/runs/${run.id}/confirm`);
  const watching = await Promise.all(range(viewers).map(() => watch(slipway, run.id))).finally(() =>
    waiting.forEach((pid) => process.kill(pid, "SIGCONT")),
  );
  const delays = await Promise.all(watching.map((viewer) => viewer.delays));
  await slipway.expect(run.id, "succeeded");
  return delays.flat();
}

export function benchLogDelay(): Promise<Report> {
  return withInstallation(async (slipway) => {
    const samplesOf = await interleaved(ROUNDS, {
      one: () => delaysWith(slipway, 1),
      many: () => delaysWith(slipway, 200),
    });
    return ratios("p95 ms", [["log-delay", p95(samplesOf("many").flat()), p95(samplesOf("one").flat())]]);
  });
}

/** Opens a log at its end, then jumps to ten places in it and waits for the line there. */
async function openAndScroll(page: Page, runId: string, lines: number): Promise<void> {
  const shown = (number: number): Promise<unknown> =>
    page.waitForFunction(
      (text) => document.querySelector("[role=log]")?.textContent?.includes(text),
      `line ${number}.`,
    );
  await page.goto(`/runs/${runId}`);
  await shown(lines);
  for (const tenth of range(9, -1, -1)) {
    await page
      .getByRole("log")
      .evaluate((log, share) => log.scrollTo({ top: log.scrollHeight * share }), tenth / 10);
    await shown((lines * tenth) / 10 + 1);
  }
}

export function benchLongLog(): Promise<Report> {
  return withInstallation(async (slipway) => {
    const logs = {
      short: { lines: 2000, ...(await slipway.apply(await slipway.planCluster())) },
      long: { lines: 200_000, ...(await slipway.apply(await slipway.planCluster())) },
    };
    await slipway.seed(async (db) => {
      await db.delete(runEvents);
      for (const { id, lines } of Object.values(logs)) {
        await db.execute(
          sql`insert into run_events select ${id}, n, jsonb_build_object('type', 'log', 'at', now(), 'text', ' +  alicloud:ehpc:Cluster cluster creating, line ' || n || '.') from generate_series(1, ${lines}::int) n`,
        );
      }
    });
    const samplesOf = await withPage(slipway, (page) =>
      interleaved(
        ROUNDS,
        mapValues(
          logs,
          ({ id, lines }) =>
            () =>
              timed(() => openAndScroll(page, id, lines)),
        ),
      ),
    );
    return ratios("median ms", [["long-log", median(samplesOf("long")), median(samplesOf("short"))]]);
  });
}
