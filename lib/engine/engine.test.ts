import { afterEach, expect, test, vi } from "vitest";
import { childEnvironment } from "./engine";

afterEach(() => vi.unstubAllEnvs());

test("a run inherits the server's proxy, and none of its keys or home", () => {
  for (const name of ["SLIPWAY_SECRET_KEY", "ALIBABA_CLOUD_PROFILE", "PULUMI_ACCESS_TOKEN", "HOME"])
    vi.stubEnv(name, "the server's");
  vi.stubEnv("HTTPS_PROXY", "http://proxy.invalid");
  vi.stubEnv("NO_PROXY", ".corp.test");
  const env = childEnvironment(
    { cli: "/bin/pulumi", backend: { PULUMI_BACKEND_URL: "file:///a%20b" }, pulumiHome: "/p" },
    "/scratch",
  );
  expect(Object.values(env)).not.toContain("the server's");
  expect(env).toMatchObject({
    HTTPS_PROXY: "http://proxy.invalid",
    NO_PROXY: ".corp.test,127.0.0.1,localhost",
    no_proxy: ".corp.test,127.0.0.1,localhost",
    HOME: "/scratch",
    PULUMI_BACKEND_URL: "file:///a%20b",
  });
});
