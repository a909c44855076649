import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { AppError, found } from "@/lib/platform/errors";
import { dial, ownPublicAddresses } from "@/lib/platform/network/dial";
import type { KeylessSettings, Settings } from "@/lib/platform/settings";
import { splitSecrets } from "@/lib/spec/secrets";
import { identityForTeam } from "./allowed-roles";
import {
  type CloudClient,
  type Driver,
  OWNED_SECONDS,
  type ConnectOptions,
  STATIC_SECONDS,
  STOCK_SECONDS,
} from "./driver";
import type { ReadinessCheck } from "./readiness";
import { CLOUD_PROFILES, ofEveryCloud } from "./registry";
import type { Access, Catalog, Clouds, Option, Quote, ReadList, Sandbox } from "./types";
import { WRITER } from "./writer";

const SSH_PORT = 22;
const NO_KEYLESS: KeylessSettings = { identity: undefined, roles: [] };

type Cache<T extends object> = LRUCache<string, T, () => Promise<T>>;

/** Callers that ask for the same thing at the same time share one request. */
function createCache<T extends object>(): Cache<T> {
  return new LRUCache({
    max: 2000,
    ttl: STOCK_SECONDS * 1000,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => context(),
  });
}

interface Session {
  client: CloudClient;
  lists: Cache<Option[]>;
  quotes: Cache<{ quote: Quote | undefined }>;
  checks: Cache<ReadinessCheck[]>;
}

function catalogOf({ client, lists, quotes, checks }: Session, region: string, stock = lists): Catalog {
  const available = new Map(Object.entries(client.lists(region)));
  const readList: ReadList = (list) => catalog.list({ list });
  const catalog: Catalog = {
    region,
    async list({ list, params = {} }) {
      const source = available.get(list);
      if (!source) throw new AppError("notFound");
      // The cache would take a lifetime of zero to mean forever.
      if (source.maxAgeSeconds === 0) return source.load(params, readList);
      const cache = source.maxAgeSeconds < STATIC_SECONDS ? stock : lists;
      return cache.forceFetch(JSON.stringify([region, list, params]), {
        ttl: source.maxAgeSeconds * 1000,
        context: () => source.load(params, readList),
      });
    },
    readiness: () =>
      checks.forceFetch(region, {
        forceRefresh: stock !== lists,
        ttl: OWNED_SECONDS * 1000,
        context: () => client.readiness(region, readList),
      }),
    kubeconfig: async (request) => found(await client.kubeconfig?.(region, request)),
    async quote(request) {
      const context = async (): Promise<{ quote: Quote | undefined }> => ({
        quote: await client.quote(region, request),
      });
      return (await quotes.forceFetch(JSON.stringify([region, request]), { context })).quote;
    },
  };
  return catalog;
}

export async function createClouds(
  sandbox: Sandbox,
  { endpointOf, keyless = NO_KEYLESS, SLIPWAY_SSH_ALLOWED = [], SLIPWAY_SSH_SOURCES }: Partial<Settings> = {},
): Promise<Clouds> {
  // The endpoints are read now, so that a malformed one stops the start.
  const endpoints = await ofEveryCloud(async (id) => ({ url: endpointOf?.(id) }));
  const driverOf = await ofEveryCloud<Driver>(async (id) => (await import(`./${id}/driver.ts`)).driver);
  const sessions = new LRUCache<string, Session>({ max: 200 });
  // The team is part of the key, because two teams can name the same role while only one is allowed it.
  const keyOf = ({ cloud, sandbox, credentials, teamId }: Access): string =>
    createHash("sha256")
      .update(JSON.stringify([cloud, sandbox, credentials, teamId]))
      .digest("hex");

  function connectOptionsOf(access: Access): ConnectOptions {
    return {
      endpoint: access.sandbox ? new URL(sandbox.url) : endpoints(access.cloud).url,
      identityFor: identityForTeam(keyless, access.teamId),
    };
  }

  function connect(access: Access): CloudClient {
    return driverOf(access.cloud).connect(access.credentials, connectOptionsOf(access));
  }

  function sessionOf(access: Access): Session {
    const key = keyOf(access);
    const session = sessions.get(key) ?? {
      client: connect(access),
      lists: createCache(),
      quotes: createCache(),
      checks: createCache(),
    };
    sessions.set(key, session);
    return session;
  }

  return {
    sandbox,
    identify: (access) => connect(access).identify(),
    catalog: (access, region, options) =>
      catalogOf(sessionOf(access), region, options?.freshStock ? createCache() : undefined),
    monitor: (access) => sessionOf(access).client.monitor,
    controls: (access, ...rest) => sessionOf(access).client.controls(...rest),
    [WRITER](access, region) {
      const { client } = sessionOf(access);
      return {
        controls: (source) => client.controls(region, source),
        prepareDeletion: async (resource, progress) => client.prepareDeletion?.(region, resource, progress),
        undoEmptying: async (resource, nodes) => client.undoEmptying?.(region, resource, nodes),
        revokeKubeconfigs: async (clusterId) => client.revokeKubeconfigs?.(region, clusterId),
      };
    },
    dialSsh: (access, node) =>
      access.sandbox
        ? sandbox.dialSsh(access.credentials, node)
        : dial(node.address, SSH_PORT, SLIPWAY_SSH_ALLOWED),
    sshSources: (account) =>
      (account.sandbox ? [sandbox.sshSource] : (SLIPWAY_SSH_SOURCES ?? ownPublicAddresses())).map(
        (one) => `${one}/32`,
      ),
    now: async (access) => (access.sandbox ? sandbox.now(access.credentials) : new Date()),
    forget: (access) => void sessions.delete(keyOf(access)),
    secretsOf: ({ cloud, credentials }) =>
      Object.values(splitSecrets(CLOUD_PROFILES[cloud].credentialFields(credentials), credentials).secrets),
    async engineAccess(access, log = () => {}) {
      const { cloud, credentials } = access;
      const own = await driverOf(cloud).engineCredentials(credentials, connectOptionsOf(access), log);
      const attached = access.sandbox ? await sandbox.attachEngine(cloud, credentials) : undefined;
      return {
        env: { ...own.env, ...attached?.env },
        needsPlugin: attached?.needsPlugin ?? true,
        close: async () => void (await Promise.all([attached?.close(), own.close?.()])),
      };
    },
  };
}
