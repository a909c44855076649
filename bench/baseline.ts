import { LocalWorkspace } from "@pulumi/pulumi/automation/index.js";
import { inlineProgram } from "@/lib/engine/child/inline-program";
import { PROJECT } from "@/lib/engine/program";
import { timed } from "./report";

// The other side of `plan`, `plan-floor` and `apply`: an inline program, run as the Automation API's documentation does.

async function main([mode, stackName = "", json = ""]: string[]): Promise<void> {
  const program = inlineProgram(JSON.parse(json));
  const stack = await LocalWorkspace.createOrSelectStack(
    { stackName, projectName: PROJECT, program },
    { workDir: process.cwd() },
  );
  await stack.setConfig("alicloud:region", { value: "cn-hangzhou" });
  const options = { onOutput: () => {} };
  if (mode === "up") return void (await stack.up(options));
  await stack.preview(options);
  if (mode === "floor") console.log(await timed(() => stack.preview(options)));
}

void main(process.argv.slice(2));
