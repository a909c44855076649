import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { withStorage } from "@/lib/entry/cli/storage";
import { readSettings } from "@/lib/platform/settings";
import { mayMount } from "./support/needs";
import { newDataFolder } from "./support/prepare";
import { Server } from "./support/server";

const disk = mkdtempSync(join(tmpdir(), "slipway-disk-"));
const [folder, filler] = ["data", "filler"].map((name) => join(disk, name));
const mount = ["-t", "tmpfs", "-o", "size=120m", "tmpfs", disk];
const isPossible = mayMount();
if (!isPossible) rmSync(disk, { recursive: true });

describe.runIf(isPossible)("on a full disk", () => {
  beforeAll(() => void execFileSync("mount", mount));
  afterAll(() => {
    execFileSync("umount", ["--lazy", disk]);
    rmSync(disk, { recursive: true });
  });

  test.for([
    ["first", 0],
    ["first", 30_000],
    ["later", 0],
    ["later", 200],
  ])("a %s start with %i kB left says so, and works once there is room", async ([start, kilobytes]) => {
    const server = new Server({}, folder);
    onTestFinished(() => server.remove());
    if (start === "later") {
      const used = newDataFolder();
      // The start must have something to write, as it has after an upgrade.
      await withStorage(readSettings({ SLIPWAY_DATA_DIR: used }), ({ execute }) =>
        execute("drop schema pgboss cascade; checkpoint"),
      );
      cpSync(used, folder, { recursive: true });
      rmSync(used, { recursive: true });
    }
    const { bavail, bsize } = statfsSync(disk);
    writeFileSync(filler, Buffer.alloc(bavail * bsize - kilobytes * 1024));

    const status = await server.start();
    rmSync(filler);
    expect(server.output.replace("Creating the database…\n", "")).toBe(
      `Slipway cannot start: The disk that holds ${folder} is full. Make room on it, and try again.\n`,
    );
    expect(status).toBe(1);

    await server.start();
    expect(await (await fetch(`${server.url}/api/health`)).json()).toEqual({ status: "ok" });
  });
});
