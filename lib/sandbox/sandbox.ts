import { mkdir } from "node:fs/promises";
import type { CloudId, Sandbox } from "@/lib/clouds/types";
import type { Db } from "@/lib/db/connection";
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
  /** In place of the folder, where several machines must see one cloud. */
  sharedDb?: Db;
  signingKey: string;
  /** Multiplies every delay; 0 removes them. */
  pace: number;
}

export interface RunningSandbox extends Sandbox {
  tenant(credentials: JsonObject): Tenant;
  close(): void;
}

function meddle(tenant: Tenant): void {
  for (const resource of tenant.resources.filter(({ sample }) => !sample)) {
    const name = ["clusterName", "nodePoolName", "instanceName", "name"].find(
      (input) => resource.properties[input],
    );
    const launches = Object.values(SANDBOX_PACKAGES).some(({ types }) => types[resource.type]?.launches);
    if (name && launches)
      tenant.put({
        ...resource,
        properties: { ...resource.properties, [name]: `${resource.properties[name]}-renamed` },
      });
  }
}

export async function startSandbox(settings: SandboxSettings): Promise<RunningSandbox> {
  await mkdir(settings.folder, { recursive: true });
  const keys = new Keys(settings);
  const api = await serveApi((request) => {
    // One host serves every cloud, and each has its own way of signing.
    const { authorization = "" } = request.headers;
    const answer = authorization.startsWith("Bearer")
      ? answerSpot
      : authorization.startsWith("HMAC-SHA256")
        ? answerVolcengine
        : answerAlibaba;
    return keys.visit(keys.tenantOf(/SBX\w{20}/.exec(authorization)?.[0] ?? ""), () => answer(request, keys));
  });

  function tenant(credentials: JsonObject): Tenant {
    const found = keys.tenantOf(String(credentials.accessKeyId ?? credentials.token).replace(/\.\w+$/, ""));
    if (!found) throw new Error("These are not Sandbox credentials");
    return found;
  }

  function visit<T>(credentials: JsonObject, step: (tenant: Tenant) => T): Promise<T> {
    return keys.visit(tenant(credentials), () => step(tenant(credentials)));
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
      const { port, close } = await serveProvider(pkg, tenant(credentials), settings.pace, (step) =>
        visit(credentials, step),
      );
      return {
        env: {
          PULUMI_DEBUG_PROVIDERS: `${pkg.name}:${port}`,
          PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
        },
        close,
        needsPlugin: false,
      };
    },
    fault: (credentials) => visit(credentials, (own) => own.fault),
    setFault: (credentials, fault) => visit(credentials, (own) => own.setFault(fault)),
    shock: (credentials, instanceType, shock) =>
      visit(credentials, (own) => {
        // What happened before the shock is settled first, and what it does at once.
        machinesOf(own);
        own.shock(instanceType, shock);
        machinesOf(own);
      }),
    setClock: (credentials, time) => visit(credentials, (own) => void (own.clock = time)),
    now: (credentials) => visit(credentials, (own) => own.now),
    stir: (credentials) => visit(credentials, (own) => own.stir()),
    meddle: (credentials) => visit(credentials, meddle),
  };
}
