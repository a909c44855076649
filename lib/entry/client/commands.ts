import { type Command, Option } from "commander";
import { mayHaveResources } from "@/lib/provisioning/core/deployment-status";
import type { RunSummary, RunView } from "@/lib/provisioning/runs/get-run";
import type { StartedRun } from "@/lib/provisioning/runs/start-run";
import { apply } from "./apply";
import { type Api, CommandError, connect, saveLogin } from "./connection";
import { deploymentNamed, deploymentsOf, pagesOf } from "./deployments";
import { addJobCommands } from "./jobs";
import { plan } from "./plan";
import { type ApplyOptions, applyPlan, eventText, follow } from "./runs";
import { answer, ask, type OutputOptions, priceText, say, subcommand, table } from "./terminal";

async function login(url: string, options: OutputOptions): Promise<void> {
  const file = await saveLogin(
    url,
    process.env.SLIPWAY_TOKEN || (await ask("API token: ", { hidden: true })),
  );
  say(options, `Signed in. The token is kept in ${file}.`);
  answer(options, { url, file });
}

async function list(
  options: OutputOptions & { status?: string; blueprint?: string; region?: string; tag?: string },
): Promise<void> {
  const { status, blueprint, region, tag } = options;
  const { api } = await connect();
  const deployments = await deploymentsOf(api, { status, blueprintId: blueprint, region, tag });
  if (options.json) return answer(options, deployments);
  say(
    options,
    table([
      ["NAME", "STATUS", "BLUEPRINT", "REGION", "OWNER", "PER MONTH"],
      ...deployments.map((one) => [
        one.name,
        one.status,
        one.blueprintId,
        one.region,
        one.owner,
        priceText(one.price, one.account.sandbox),
      ]),
    ]),
  );
}

/** Without a number, it gives the last run. */
async function runNumbered(api: Api, name: string, wanted: string | undefined): Promise<RunSummary> {
  const { id } = await deploymentNamed(api, name);
  for await (const { data } of pagesOf<RunSummary>(api, `deployments/${id}/runs`)) {
    const run = data.find(({ number }) => !wanted || number === Number(wanted));
    if (run) return run;
  }
  throw new CommandError(`${name} has no such run.`);
}

async function logs(name: string, options: OutputOptions & { run?: string }): Promise<void> {
  const { api } = await connect();
  const run = await runNumbered(api, name, options.run);
  await follow(api, run.id, (event) =>
    options.json ? answer(options, event) : say(options, eventText(event)),
  );
}

async function destroy(name: string, options: ApplyOptions & { deleteStorage?: boolean }): Promise<void> {
  const connection = await connect();
  const { api } = connection;
  const { id, status, openRun } = await deploymentNamed(api, name);
  const keepStorage = !options.deleteStorage;
  if (!mayHaveResources(status) || (status === "storageKept" && keepStorage)) {
    say(options, "No changes.");
    return answer(options, { changed: false });
  }
  // Reuse an identical plan that waits, because it may already have been approved.
  const waiting =
    openRun?.kind === "destroy" &&
    openRun.status === "planned" &&
    (await api<RunView>("GET", `runs/${openRun.id}`));
  const runId =
    waiting && waiting.keepStorage === keepStorage
      ? waiting.id
      : (await api<StartedRun>("POST", `deployments/${id}/destroy`, { keepStorage })).runId;
  await applyPlan(connection, runId, options);
}

function withFile(command: Command): Command {
  return command
    .requiredOption(
      "-f, --file <path...>",
      "files that the wizard reads, folders of spec files, or a Terraform folder; - is standard input",
    )
    .option("--name <name>", "the deployment's name, instead of the file's; of several, the one to take")
    .option("--account <name>", "the cloud account, instead of the file's")
    .option("--region <region>", "instead of the file's")
    .option("--expires-in-days <days>", "for a new deployment")
    .option("--cost-centre <id>", "for a new deployment")
    .option("--set <[name:]field=value...>", "answer a question that the file leaves open")
    .option("--secret <[name:]field=variable...>", "take a secret field from an environment variable");
}

function withConfirmation(command: Command): Command {
  return command
    .option("--auto-approve", "do not ask; the team's approvals still apply")
    .option("--wait", "wait for an approval that the policy requires")
    .option("--end-jobs", "agree that running jobs are ended");
}

/** These commands work on a server through its API. Like Terraform's, they exit with 1 on any error. */
export function addClientCommands(slipway: Command): void {
  const command = (name: string, description: string): Command => subcommand(slipway, name, description);
  command("login", "keep a server's address and an API token, read from standard input")
    .argument("<url>")
    .action(login);
  command("list", "list the team's deployments")
    .option("--status <status>")
    .option("--blueprint <id>")
    .option("--region <region>")
    .option("--tag <key[=value]>")
    .action(list);
  withFile(command("plan", "show what it takes to make deployments match their files, and change nothing"))
    .option("--detailed-exitcode", "exit with 2 if there are changes")
    .addOption(new Option("--markdown", "print it for a pull request").conflicts("json"))
    .action(plan);
  withConfirmation(withFile(command("apply", "make deployments match their files"))).action(apply);
  command("logs", "print a deployment's last run, and follow it while it works")
    .argument("<name>")
    .option("--run <number>", "an earlier run")
    .action(logs);
  withConfirmation(command("destroy", "destroy a deployment, but for its storage"))
    .argument("<name>")
    .option("--delete-storage", "delete its file system or volumes too")
    .action(destroy);
  addJobCommands(slipway.command("jobs").description("submit, list, follow and cancel a cluster's jobs"));
}
