import { mkdir } from "node:fs/promises";
import type { Sandbox } from "@/lib/clouds/types";
import type { JsonObject } from "@/lib/json";
import { answerAlibaba } from "./alibaba/api";
import { alicloud } from "./alibaba/package";
import { serveApi } from "./http";
import { Keys } from "./keys";
import { serveProvider } from "./provider";
import type { Tenant } from "./tenant";

export interface SandboxSettings {
  folder: string;
  signingKey: string;
  /** Multiplies every delay; 0 removes them. */
  pace: number;
}

export interface RunningSandbox extends Sandbox {
  tenant(credentials: JsonObject): Tenant;
  close(): void;
}

export async function startSandbox({ folder, signingKey, pace }: SandboxSettings): Promise<RunningSandbox> {
  await mkdir(folder, { recursive: true });
  const keys = new Keys(folder, signingKey);
  const api = await serveApi((request) => answerAlibaba(request, keys));

  function tenant(credentials: JsonObject): Tenant {
    const found = keys.tenantOf(String(credentials.accessKeyId));
    if (!found) throw new Error("These are not Sandbox credentials");
    return found;
  }

  return {
    ...api,
    tenant,
    issueCredentials() {
      const accessKeyId = keys.newKeyId();
      return { site: "china", accessKeyId, accessKeySecret: keys.secretOf(accessKeyId) };
    },
    async attachEngine(credentials) {
      const { port, close } = await serveProvider(alicloud, tenant(credentials), pace);
      return {
        env: {
          PULUMI_DEBUG_PROVIDERS: `${alicloud.name}:${port}`,
          PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
        },
        close,
      };
    },
    fault: (credentials) => tenant(credentials).fault,
    setFault: (credentials, fault) => tenant(credentials).setFault(fault),
  };
}
