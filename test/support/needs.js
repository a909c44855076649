// What some tests need besides Node. Without it they are skipped, unless CI is set: then they fail.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import which from "which";

const has = (...programs) => programs.every((name) => which.sync(name, { nothrow: true }));
const lacksUnlessInCi = (isThere) => !process.env.CI && !isThere;

const DEBIAN = "/usr/lib/postgresql";
export const postgresBin = existsSync(DEBIAN)
  ? join(DEBIAN, readdirSync(DEBIAN).sort().at(-1), "bin")
  : dirname(which.sync("initdb", { nothrow: true }) ?? "");

/** The shell is the same engine without the browser's own windows, which each test would start anew. */
export const chromiumPath = ["chromium-headless-shell", "chromium"]
  .map((name) => which.sync(name, { nothrow: true }))
  .find(Boolean);

export const LACKS_SERVICES = lacksUnlessInCi(has("weed") && existsSync(join(postgresBin, "initdb")));
export const LACKS_API_SERVER = lacksUnlessInCi(has("kube-apiserver", "etcd"));
export const LACKS_SLURM = lacksUnlessInCi(
  has("slurmctld", "slurmd", "slurmdbd", "sbatch", "munged", "mariadbd", "sshd", "ssh") &&
    spawnSync("unshare", ["-mpuf", "true"]).status === 0,
);
export const LACKS_PROMETHEUS = lacksUnlessInCi(has("promtool", "prometheus-alertmanager"));
export const LACKS_CURL = lacksUnlessInCi(has("curl", "jq"));

export async function lacksBrowser() {
  const { chromium } = await import("@playwright/test");
  return lacksUnlessInCi(chromiumPath || existsSync(chromium.executablePath()));
}

export function mayMount() {
  const folder = mkdtempSync(join(tmpdir(), "slipway-mount-"));
  const mounted = spawnSync("mount", ["-t", "tmpfs", "tmpfs", folder]).status === 0;
  if (mounted) spawnSync("umount", [folder]);
  rmdirSync(folder);
  return mounted;
}

/** Says in sentences which tests cannot run here, and how to get what they need. */
export async function skippedTests() {
  const conda = "micromamba install -c conda-forge";
  return [
    (await lacksBrowser()) && "The browser tests need Chromium: npx playwright install chromium",
    LACKS_SERVICES &&
      `The tests of several machines and of races need PostgreSQL and SeaweedFS: ${conda} postgresql seaweedfs`,
    LACKS_API_SERVER && `The tests of drains and rolls need Kubernetes: ${conda} kubernetes-server etcd`,
    LACKS_SLURM &&
      "The tests of a real cluster run as root, and need: apt install openssh-server slurmctld slurmd slurmdbd slurm-client mariadb-server",
    LACKS_PROMETHEUS &&
      "The tests of alerts and metrics need: apt install prometheus prometheus-alertmanager",
    LACKS_CURL && `The test of the API's example needs curl and jq: ${conda} curl jq`,
    !mayMount() && "The tests of a full disk mount one: run them as root on Linux",
    !process.env.CI && "The tests of the installed package take minutes: CI=true npm test",
  ].filter(Boolean);
}
