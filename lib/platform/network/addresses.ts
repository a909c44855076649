import ipaddr from "ipaddr.js";

/** A URL writes an IPv6 address in brackets, which the other APIs do not accept. */
export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

/** `range` is an address or a CIDR block. A host name is in no range. */
export function isInRange(address: string, range: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  if (!ipaddr.isValidCIDR(range))
    return ipaddr.isValid(range) && String(ipaddr.process(range)) === String(parsed);
  const block = ipaddr.parseCIDR(range);
  return block[0].kind() === parsed.kind() && parsed.match(block);
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || (ipaddr.isValid(host) && ipaddr.process(host).range() === "loopback");
}

export function isPublic(address: string): boolean {
  return ipaddr.parse(address).range() === "unicast";
}
