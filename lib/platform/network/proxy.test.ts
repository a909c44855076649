import { beforeEach, expect, test, vi } from "vitest";
import { proxyFor } from "./proxy";

beforeEach(() => {
  for (const name of ["https_proxy", "http_proxy", "no_proxy", "HTTP_PROXY", "NO_PROXY"])
    vi.stubEnv(name, "");
  vi.stubEnv("HTTPS_PROXY", "proxy.test:3128");
});

const proxyTo = (host, secure = true) => proxyFor({ secure, host, port: 443 })?.href;

test.each([
  ["", "127.0.0.1"],
  ["", "localhost"],
  ["", "::1"],
  ["*", "api.test"],
  ["other.test, API.test", "api.test"],
  ["api.test", "eu.api.test"],
  [".api.test", "eu.api.test"],
  ["*.api.test", "eu.api.test"],
  ["api.test:443", "api.test"],
  ["192.0.2.0/24", "192.0.2.7"],
  ["2001:db8::/32,192.0.2.7:443", "192.0.2.7"],
  ["[2001:db8::1]:443", "2001:db8::1"],
])("with NO_PROXY=%s, %s is reached directly", (exempt, host) => {
  vi.stubEnv("NO_PROXY", exempt);
  expect(proxyTo(host)).toBeUndefined();
});

test.each([
  ["", "api.test"],
  ["api.test", "myapi.test"],
  [".api.test", "api.test"],
  ["api.test:8443", "api.test"],
  ["192.0.2.0/25,2.200", "192.0.2.200"],
])("with NO_PROXY=%s, %s is reached through the proxy", (exempt, host) => {
  vi.stubEnv("NO_PROXY", exempt);
  expect(proxyTo(host)).toBe("http://proxy.test:3128/");
});

test("plain HTTP has a variable of its own, in either case", () => {
  expect(proxyTo("api.test", false)).toBeUndefined();
  vi.stubEnv("http_proxy", "http://plain.test");
  expect(proxyTo("api.test", false)).toBe("http://plain.test/");
});

test("a proxy of another kind is refused, not passed over", () => {
  vi.stubEnv("HTTPS_PROXY", "socks5://user:password@proxy.test");
  expect(() => proxyTo("api.test")).toThrow(/^HTTPS_PROXY must be an http or https address\.$/);
});
