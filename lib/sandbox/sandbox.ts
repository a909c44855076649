import { mkdir } from "node:fs/promises";
import { CLOUD_IDS, CLOUD_PROFILES, DEFAULT_CLOUD, ofEveryCloud } from "@/lib/clouds/registry";
import type { Sandbox } from "@/lib/clouds/types";
import type { JsonObject } from "@/lib/platform/json";
import type { SandboxCloud } from "./cloud";
import { machinesOf } from "./fleet/machines";
import { serveApi } from "./http";
import { Keys, type SandboxSettings } from "./keys";
import { Lifecycle, type Visit } from "./lifecycle";
import { serveProvider } from "./provider";
import { Refusal } from "./refusal";
import type { Tenant } from "./tenant";

export const sandboxCloud = await ofEveryCloud<SandboxCloud>(
  async (id) => (await import(`./${id}/index.ts`)).cloud,
);
const CLOUDS = CLOUD_IDS.map(sandboxCloud);

interface RunningSandbox extends Sandbox {
  tenant(credentials: JsonObject): Tenant;
  close(): void;
}

function renameResources(tenant: Tenant): void {
  for (const resource of tenant.resources.filter(({ sample }) => !sample)) {
    const name = ["clusterName", "nodePoolName", "instanceName", "name"].find(
      (input) => resource.properties[input],
    );
    const launches = CLOUDS.some(({ provider }) => provider.types[resource.type]?.launches);
    if (name && launches) tenant.update(resource, { [name]: `${resource.properties[name]}-renamed` });
  }
}

export async function startSandbox(settings: SandboxSettings): Promise<RunningSandbox> {
  await mkdir(settings.folder, { recursive: true });
  const keys = new Keys(settings, Object.assign({}, ...CLOUDS.map(({ pools }) => pools)));
  const api = await serveApi((request) => {
    const { authorization = "" } = request.headers;
    const { answer, errorBody } =
      CLOUDS.find(({ signs }) => signs(authorization)) ?? sandboxCloud(DEFAULT_CLOUD);
    const caller = keys.tenantOf(/SBX\w{20}/.exec(authorization)?.[0] ?? "");
    return keys
      .visit(caller, () => answer(request, keys))
      .catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        return { status: error.status, body: errorBody(error) };
      });
  });

  function tenant(credentials: JsonObject): Tenant {
    const own = keys.tenantOf(String(credentials.accessKeyId ?? credentials.token).replace(/\.\w+$/, ""));
    if (!own) throw new Error("These are not Sandbox credentials");
    return own;
  }

  function visit<T>(credentials: JsonObject, step: (tenant: Tenant) => T): Promise<T> {
    return keys.visit(tenant(credentials), () => step(tenant(credentials)));
  }

  return {
    ...api,
    tenant,
    issueCredentials: (cloud) => sandboxCloud(cloud).credentials(keys.newKeyId(), keys),
    priceSheet: (cloud) => sandboxCloud(cloud).priceSheet ?? [],
    async attachEngine(cloud, credentials) {
      const { name, version } = CLOUD_PROFILES[cloud].package;
      const { provider } = sandboxCloud(cloud);
      const own = tenant(credentials);
      const exclusively: Visit = (step) => keys.visit(own, step);
      const { port, close } = await serveProvider(provider, version, async (config) => {
        const place = await exclusively(() => provider.place(config, own));
        return new Lifecycle(provider, place, settings.pace, exclusively);
      });
      return {
        env: {
          PULUMI_DEBUG_PROVIDERS: `${name}:${port}`,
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
    enableStockouts: (credentials) => visit(credentials, (own) => own.enableStockouts()),
    renameResources: (credentials) => visit(credentials, renameResources),
  };
}
