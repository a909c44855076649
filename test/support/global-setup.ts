import { bundleServer } from "../../scripts/bundle-server.js";
import { prepareTemplate, pulumiCli } from "./prepare";

export default async function setup() {
  await Promise.all([bundleServer(), pulumiCli(), prepareTemplate()]);
}
