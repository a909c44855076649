import { Command, Option } from "commander";
import { answer } from "@/lib/entry/client/terminal";
import { StartError } from "@/lib/platform/errors";
import { addClientCommands } from "../client/commands";
import { CommandError } from "../client/connection";
import { backup } from "./backup";
import { doctor } from "./doctor";
import { fullDiskSentence } from "./full-disk";
import { printResetLink } from "./reset-password";
import { restore } from "./restore";
import { rotateKey } from "./rotate-key";
import { serve, work } from "./serve";

const slipway = new Command("slipway").description(
  "Settings are environment variables; see docs/operating.md.",
);
slipway
  .command("serve")
  .description("run the web console and a worker")
  .option("--no-worker", "leave runs and timers to other processes")
  .addOption(new Option("--dev").hideHelp())
  .action(serve);
slipway
  .command("worker")
  .description("work on runs and timers, beside web processes that share PostgreSQL")
  .action(work);
slipway
  .command("doctor")
  .description("check the CLI, plugins, database, state and key")
  .option("--install-plugins", "fetch the provider plugins now")
  .action(doctor);
slipway
  .command("backup")
  .description("write the database and state to one file")
  .argument("<file>")
  .option("--with-key", "put the secret key in it too")
  .action(backup);
slipway
  .command("restore")
  .description("fill an empty installation from a backup")
  .argument("<file>")
  .action(restore);
slipway.command("rotate-key").description("encrypt all secrets with a new key").action(rotateKey);
slipway
  .command("reset-password")
  .description("print a link that sets a person's password")
  .argument("<email>")
  .action(printResetLink);

addClientCommands(slipway);

try {
  await slipway.parseAsync();
} catch (error) {
  const lead = ["serve", "worker"].includes(slipway.args[0] ?? "") ? "Slipway cannot start: " : "";
  if (error instanceof CommandError)
    answer({ json: process.argv.includes("--json") }, { error: error.message, ...error.details });
  const sentence =
    error instanceof CommandError
      ? error.message
      : ((await fullDiskSentence(error)) ?? (error instanceof StartError && error.message));
  console.error(sentence ? lead + sentence : error);
  process.exit(1);
}
