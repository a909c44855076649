import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PROJECT } from "./program";

/** The checkpoint files of the CLI's self-managed backend, by stack name. Their secrets stay encrypted. */
export interface StateStore {
  read(stack: string): Promise<string | undefined>;
}

function keyOf(stack: string): string {
  return `.pulumi/stacks/${PROJECT}/${stack}.json`;
}

export function stateStore(env: Record<string, string | undefined>): StateStore {
  const folder = fileURLToPath(env.PULUMI_BACKEND_URL ?? "");
  return {
    read: (stack) =>
      readFile(join(folder, keyOf(stack)), "utf8").catch((error) =>
        error.code === "ENOENT" ? undefined : Promise.reject(error),
      ),
  };
}
