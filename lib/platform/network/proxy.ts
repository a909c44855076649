import { isIP } from "node:net";
import { attempt } from "es-toolkit";
import { isInRange, isLoopback, withoutBrackets } from "./addresses";

export interface Destination {
  secure: boolean;
  host: string;
  port: number;
}

/** The message never holds the proxy's address, which can hold its password. */
export class ProxyError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function proxyVariable(name: "HTTPS_PROXY" | "HTTP_PROXY" | "NO_PROXY"): string {
  return (process.env[name] || process.env[name.toLowerCase()] || "").trim();
}

function isExempt(entry: string, { host, port }: Destination): boolean {
  if (entry === "*") return true;
  const [, name = entry, onlyPort] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  if (onlyPort && Number(onlyPort) !== port) return false;
  if (isIP(host)) return isInRange(host, withoutBrackets(name));
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
}

/**
 * Follows Go's rules, so that the server goes the same way as the Pulumi CLI:
 * https://pkg.go.dev/golang.org/x/net/http/httpproxy. Node's libraries match neither subdomains nor ranges.
 */
export function proxyFor(destination: Destination): URL | undefined {
  const variable = destination.secure ? "HTTPS_PROXY" : "HTTP_PROXY";
  const address = proxyVariable(variable);
  const exemptions =
    proxyVariable("NO_PROXY")
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  if (!address || isLoopback(destination.host) || exemptions.some((entry) => isExempt(entry, destination)))
    return undefined;
  const [, proxy] = attempt(() => new URL(address.includes("://") ? address : `http://${address}`));
  if (!proxy || !/^https?:$/.test(proxy.protocol))
    throw new ProxyError("ProxyInvalid", `${variable} must be an http or https address.`);
  return proxy;
}
