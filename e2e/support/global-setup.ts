import { prepareTemplate, pulumiCli } from "../../test/support/prepare";

export default async function setup() {
  await Promise.all([pulumiCli(), prepareTemplate()]);
}
