import { Command } from "commander";
import { StartError } from "@/lib/errors";
import { serve } from "./serve";

const slipway = new Command("slipway");
slipway.command("serve").description("run the web console and its worker").action(serve);

try {
  await slipway.parseAsync();
} catch (error) {
  console.error(error instanceof StartError ? `Slipway cannot start: ${error.message}` : error);
  process.exit(1);
}
