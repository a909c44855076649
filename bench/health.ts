import { delay, median, range } from "es-toolkit";
import { withInstallation } from "./installation";
import { type Report, timed } from "./report";

const RUNS = 40;

/** The slowest answer of the health check while many runs start at once. */
export function benchHealth(): Promise<Report> {
  return withInstallation(async (slipway) => {
    await slipway.planCluster();
    let busy = true;
    const burst = Promise.all(range(RUNS).map(() => slipway.planCluster())).finally(() => (busy = false));
    const times = [];
    while (busy) {
      times.push(await timed(() => slipway.fetch("/api/health")));
      await delay(100);
    }
    await burst;
    return {
      figures: { "health-ms": Math.max(...times) },
      table: [{ checks: times.length, "median ms": median(times), "worst ms": Math.max(...times) }],
    };
  });
}
