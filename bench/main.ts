import { Command } from "commander";
import { difference, mapValues, pick, round } from "es-toolkit";
import { messageOf } from "@/lib/platform/errors";
import { benchAdvisor } from "./advisor";
import { benchFootprint, benchMemory } from "./footprint";
import { benchHealth } from "./health";
import { benchJobs } from "./jobs";
import { benchLogDelay, benchLongLog } from "./logs";
import { benchPages } from "./pages";
import type { BenchOptions, Report } from "./report";
import { benchRuns } from "./runs";
import { benchTransfers } from "./transfers";

const SUITES: { names: string[]; run(options: BenchOptions): Report | Promise<Report> }[] = [
  { names: ["advisor-cost", "advisor-shortfall"], run: benchAdvisor },
  { names: ["plan", "plan-floor", "apply"], run: benchRuns },
  { names: ["log-delay"], run: benchLogDelay },
  { names: ["pages", "pages-regrouped", "busy"], run: benchPages },
  { names: ["health-ms"], run: benchHealth },
  { names: ["jobs"], run: benchJobs },
  { names: ["upload", "download", "transfer-memory"], run: benchTransfers },
  { names: ["long-log"], run: benchLongLog },
  { names: ["memory"], run: benchMemory },
  { names: ["start-seconds", "idle-mb", "run-mb", "script-kb"], run: benchFootprint },
];
const NAMES = SUITES.flatMap(({ names }) => names);

const command = new Command("npm run bench --")
  .argument("[names...]", `the figures to measure: ${NAMES.join(", ")}`)
  .option("--json", "print one object of name to number")
  .option(
    "--traces <folder>",
    "spot availability traces, one file per zone",
    "../shared/spot-traces/v100-1-node",
  )
  .option("--second-half", "score the advisor only on the second half of each trace")
  .parse();
const options = command.opts<{ traces: string; secondHalf?: boolean; json?: boolean }>();
const asked = command.args.length > 0 ? command.args : NAMES;
const unknown = difference(asked, NAMES);
if (unknown.length > 0)
  command.error(`There is no figure ${unknown.join(", ")}. Choose from ${NAMES.join(", ")}.`);

const figures: Record<string, number> = {};
try {
  for (const { run } of SUITES.filter(({ names }) => names.some((name) => asked.includes(name)))) {
    const report = await run({ ...options, names: asked });
    Object.assign(
      figures,
      mapValues(pick(report.figures, asked), (figure) => round(figure, 4)),
    );
    if (!options.json)
      console.table(
        report.table.map((row) =>
          mapValues(row, (cell) => (typeof cell === "number" ? round(cell, 3) : cell)),
        ),
      );
  }
} catch (error) {
  command.error(messageOf(error));
}
if (options.json) console.log(JSON.stringify(figures));
else console.table(figures);
