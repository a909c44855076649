import ipaddr from "ipaddr.js";

export function isCidr(value: string): boolean {
  return ipaddr.IPv4.isValidCIDRFourPartDecimal(value);
}

/** Turns a single address into a /32 block. */
export function withHostMask(value: string): string {
  return ipaddr.IPv4.isValidFourPartDecimal(value) ? `${value}/32` : value;
}

export function prefixLength(block: string): number {
  return ipaddr.IPv4.parseCIDR(block)[1];
}

export function isNetworkAddress(block: string): boolean {
  return block.startsWith(`${ipaddr.IPv4.networkAddressFromCIDR(block).toString()}/`);
}

export function contains(outer: string, inner: string): boolean {
  const [address, length] = ipaddr.IPv4.parseCIDR(inner);
  return length >= prefixLength(outer) && address.match(ipaddr.IPv4.parseCIDR(outer));
}

export function overlaps(one: string, other: string): boolean {
  return contains(one, other) || contains(other, one);
}

export function addressCount(block: string): number {
  return 2 ** (32 - prefixLength(block));
}

/** Splits a block into 2^bits equal parts, and gives the one at `index`. */
export function subrange(block: string, bits: number, index: number): string {
  const length = Math.min(32, prefixLength(block) + bits);
  const start =
    ipaddr.IPv4.parseCIDR(block)[0].octets.reduce((number, octet) => number * 256 + octet) +
    index * 2 ** (32 - length);
  return `${ipaddr.IPv4.parse(String(start % 2 ** 32)).toString()}/${length}`;
}

export function isPrivate(block: string): boolean {
  return ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"].some((range) => contains(range, block));
}

/** The first block with this prefix length that lies in one of the ranges and overlaps nothing taken. */
export function firstFreeBlock(ranges: string[], taken: string[], length: number): string | undefined {
  for (const range of ranges) {
    const bits = Math.max(0, length - prefixLength(range));
    for (let index = 0; index < 2 ** bits; index++) {
      const block = subrange(range, bits, index);
      if (!taken.some((other) => overlaps(other, block))) return block;
    }
  }
  return undefined;
}
