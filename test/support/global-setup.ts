import { bundleServer } from "../../scripts/bundle-server.js";
import { prepareTemplate, pulumiCli } from "./prepare";

export default async function setup(project) {
  // Each project inherits this file, and one round serves them all.
  if (!project.isRootProject()) return;
  await Promise.all([bundleServer().then(prepareTemplate), pulumiCli()]);
}
