import { mkdir } from "node:fs/promises";
import type { CloudId, Sandbox } from "@/lib/clouds/types";
import type { JsonObject } from "@/lib/json";
import { answerAlibaba } from "./alibaba/api";
import { alicloud } from "./alibaba/package";
import { machinesOf } from "./fleet/machines";
import { serveApi } from "./http";
import { Keys } from "./keys";
import { serveProvider } from "./provider";
import type { ProviderPackage } from "./resource-type";
import { answerSpot, spotCredentials } from "./spot/api";
import { spotinst } from "./spot/package";
import type { Tenant } from "./tenant";
import { answerVolcengine } from "./volcengine/api";
import { volcengine } from "./volcengine/package";

export const SANDBOX_PACKAGES: Record<CloudId, ProviderPackage> = {
  alibaba: alicloud,
  spot: spotinst,
  volcengine,
};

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
  const api = await serveApi((request) => {
    // One host serves every cloud, and each has its own way of signing.
    const scheme = request.headers.authorization?.split(" ")[0];
    return (scheme === "Bearer" ? answerSpot : scheme === "HMAC-SHA256" ? answerVolcengine : answerAlibaba)(
      request,
      keys,
    );
  });

  function tenant(credentials: JsonObject): Tenant {
    const found = keys.tenantOf(String(credentials.accessKeyId ?? credentials.token).replace(/\.\w+$/, ""));
    if (!found) throw new Error("These are not Sandbox credentials");
    return found;
  }

  return {
    ...api,
    tenant,
    issueCredentials(cloud) {
      const accessKeyId = keys.newKeyId();
      const key = { accessKeyId, accessKeySecret: keys.secretOf(accessKeyId) };
      return {
        alibaba: { site: "china", ...key },
        spot: spotCredentials(accessKeyId, keys),
        volcengine: key,
      }[cloud];
    },
    async attachEngine(cloud, credentials) {
      const pkg = SANDBOX_PACKAGES[cloud];
      const { port, close } = await serveProvider(pkg, tenant(credentials), pace);
      return {
        env: {
          PULUMI_DEBUG_PROVIDERS: `${pkg.name}:${port}`,
          PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
        },
        close,
      };
    },
    fault: (credentials) => tenant(credentials).fault,
    setFault: (credentials, fault) => tenant(credentials).setFault(fault),
    shock(credentials, instanceType, shock) {
      // What happened before the shock is settled first, and what it does at once.
      machinesOf(tenant(credentials));
      tenant(credentials).shock(instanceType, shock);
      machinesOf(tenant(credentials));
    },
    setClock: (credentials, time) => void (tenant(credentials).clock = time),
    now: (credentials) => tenant(credentials).now,
    stir: (credentials) => tenant(credentials).stir(),
  };
}
