import type { LookupAddress } from "node:dns";
import http, { type ClientRequest } from "node:http";
import https from "node:https";
import type { LookupFunction, Socket } from "node:net";
import { checkServerIdentity, type SecureContextOptions } from "node:tls";
import { Agent, type AgentConnectOpts } from "agent-base";
import { HttpsProxyAgent } from "https-proxy-agent";
import { found } from "../errors";
import { isLoopback } from "./addresses";
import { ProxyError, proxyFor } from "./proxy";

const IDLE_MS = 5000;
const TUNNEL_MS = 10_000;

interface AgentOptions extends Pick<SecureContextOptions, "ca" | "cert" | "key"> {
  /** The agent connects only to these, whatever the host's name resolves to here or at the proxy. */
  addresses?: LookupAddress[];
}

function lookupIn(addresses: LookupAddress[]): LookupFunction {
  const { address, family } = found(addresses[0]);
  return (_host, { all }, answer) =>
    process.nextTick(() => (all ? answer(null, addresses) : answer(null, address, family)));
}

/** A request's own time limit starts only once it has a socket, so opening the tunnel needs one too. */
async function tunnel(proxy: URL, request: ClientRequest, options: AgentConnectOpts): Promise<Socket> {
  const overdue = new AbortController();
  const timer = setTimeout(() => overdue.abort(), TUNNEL_MS);
  const agent = new HttpsProxyAgent(proxy, { signal: overdue.signal });
  let status = 0;
  agent.once("proxyConnect", ({ statusCode }: { statusCode: number }) => (status = statusCode));
  const socket = await agent
    .connect(request, options)
    .catch(({ code = "no answer" }: NodeJS.ErrnoException) => {
      const cause = overdue.signal.aborted ? "ETIMEDOUT" : code;
      throw new ProxyError("ProxyUnreachable", `The proxy cannot be reached (${cause}).`);
    })
    .finally(() => clearTimeout(timer));
  // The library would pass the proxy's refusal off as the host's own answer.
  if (status !== 200)
    throw new ProxyError("ProxyRefused", `The proxy refused to connect to ${options.host} (HTTP ${status}).`);
  return socket;
}

/** Connects through the proxy that the environment names for a host, with CONNECT, or else directly. */
export class OutboundAgent extends Agent {
  private readonly pinned: string | undefined;

  constructor({ addresses, ...tls }: AgentOptions = {}) {
    super({
      ...tls,
      ...(addresses ? { lookup: lookupIn(addresses) } : { keepAlive: true, timeout: IDLE_MS }),
    });
    // A tunnel goes to one address. Prefer IPv4, because many proxies have no IPv6.
    this.pinned = (addresses?.find(({ family }) => family === 4) ?? addresses?.[0])?.address;
  }

  async connect(request: ClientRequest, options: AgentConnectOpts): Promise<Socket | http.Agent> {
    const { secureEndpoint: secure, host = "localhost" } = options;
    const target = this.pinned ?? host;
    const proxy = proxyFor({ secure, host: host.toLowerCase(), port: Number(options.port) });
    if (!proxy || isLoopback(target)) {
      const { Agent: Direct, globalAgent } = secure ? https : http;
      // A pooled connection may lead to an address other than the pinned ones.
      return this.pinned ? new Direct() : globalAgent;
    }
    if (!options.secureEndpoint) return tunnel(proxy, request, { ...options, host: target });
    return tunnel(proxy, request, {
      ...options,
      host: target,
      // For a host that is an IP address, Node would check the certificate against the proxy's name.
      checkServerIdentity: (_name, certificate) => checkServerIdentity(host, certificate),
    });
  }
}

export const outboundAgent = new OutboundAgent();
