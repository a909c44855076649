import { tsImport } from "tsx/esm/api";

/** A second Sandbox that stands where a real cloud's API would. Playwright's own loader cannot import its JSON tables. */
export async function startGateway(folder) {
  const { startSandbox } = await tsImport("../../lib/sandbox/sandbox.ts", import.meta.url);
  return startSandbox({ folder, signingKey: "gateway", pace: 0 });
}
