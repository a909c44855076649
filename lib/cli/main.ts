import { Command } from "commander";
import { StartError } from "@/lib/errors";
import { printResetLink } from "./reset-password";
import { serve } from "./serve";

const slipway = new Command("slipway");
slipway.command("serve").description("run the web console and its worker").action(serve);

slipway
  .command("reset-password")
  .argument("<email>")
  .description("print a link that sets a person's password")
  .action(printResetLink);

try {
  await slipway.parseAsync();
} catch (error) {
  console.error(error instanceof StartError ? `Slipway cannot start: ${error.message}` : error);
  process.exit(1);
}
