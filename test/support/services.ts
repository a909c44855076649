import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AwsClient } from "aws4fetch";
import { afterAll, beforeAll, expect } from "vitest";
import { startDaemon } from "./daemon";
import { postgresBin } from "./needs";
import { freePort } from "./ports";

/** Gives a suite a database of its own. Returns the settings that name it, once the suite has begun. */
export function usePostgres() {
  const env = {};
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
    env.DATABASE_URL = postgres.create("slipway");
  });
  afterAll(() => postgres.stop());
  return env;
}

/** A real PostgreSQL on loopback. */
async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "slipway-postgres-"));
  chmodSync(folder, 0o777);
  const pgPort = await freePort();
  // PostgreSQL refuses to run as root.
  const options = {
    cwd: folder,
    stdio: "ignore",
    ...(process.getuid() === 0 && { uid: 65_534, gid: 65_534 }),
  };
  const pg = (program, ...args) => execFileSync(join(postgresBin, program), args, options);
  const postgres = (...args) =>
    pg(
      "pg_ctl",
      "-D",
      "pg",
      "-w",
      "-l",
      "pg.log",
      "-o",
      `-p ${pgPort} -k ${folder} -c listen_addresses=127.0.0.1 -c fsync=off`,
      ...args,
    );
  pg("initdb", "-D", "pg", "-U", "slipway", "--auth=trust", "--encoding=UTF8", "--no-sync");
  postgres("start");

  return {
    control: postgres,
    /** Returns the new database's address. */
    create(name) {
      pg("createdb", "-h", "127.0.0.1", "-p", String(pgPort), "-U", "slipway", name);
      return `postgres://slipway@127.0.0.1:${pgPort}/${name}`;
    },
    stop() {
      postgres("stop", "-m", "immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** A real PostgreSQL and a real S3 server on loopback. */
export async function startSharedServices() {
  const folder = mkdtempSync(join(tmpdir(), "slipway-services-"));
  const ports = [];
  while (ports.length < 8) ports.push(await freePort());
  const [s3Port, ...others] = ports;

  const keys = { AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "planted-s3-secret" };
  writeFileSync(
    join(folder, "s3.json"),
    JSON.stringify({
      identities: [
        {
          name: "test",
          credentials: [{ accessKey: keys.AWS_ACCESS_KEY_ID, secretKey: keys.AWS_SECRET_ACCESS_KEY }],
          actions: ["Admin"],
        },
      ],
    }),
  );
  const portFlags = [
    "s3.port.grpc",
    "master.port",
    "master.port.grpc",
    "volume.port",
    "volume.port.grpc",
    "filer.port",
    "filer.port.grpc",
  ].map((name, index) => `-${name}=${others[index]}`);
  const client = new AwsClient({
    accessKeyId: keys.AWS_ACCESS_KEY_ID,
    secretAccessKey: keys.AWS_SECRET_ACCESS_KEY,
    service: "s3",
    retries: 0,
  });
  const put = (path, body?) => client.fetch(`http://127.0.0.1:${s3Port}/${path}`, { method: "PUT", body });
  const stopS3 = await startDaemon(
    "weed",
    [
      "server",
      "-s3",
      "-ip=127.0.0.1",
      "-ip.bind=127.0.0.1",
      `-dir=${folder}`,
      "-s3.config=s3.json",
      `-s3.port=${s3Port}`,
      "-s3.port.iceberg=0",
      "-master.volumeSizeLimitMB=16",
      "-volume.max=50",
      "-master.raftHashicorp",
      ...portFlags,
    ],
    {
      cwd: folder,
      async probe() {
        await put("state");
        expect((await put("state/probe", "probe")).status).toBe(200);
      },
    },
  );
  const database = await startPostgres();

  return {
    postgres: database.control,
    /** The settings of an installation with a database and a prefix of its own. */
    installation(name) {
      return {
        ...keys,
        DATABASE_URL: database.create(name),
        SLIPWAY_STATE_URL: `s3://state/${name}?endpoint=127.0.0.1:${s3Port}&region=us-east-1&s3ForcePathStyle=true&disableSSL=true`,
        SLIPWAY_SECRET_KEY: "1".repeat(64),
      };
    },
    async stop() {
      database.stop();
      await stopS3();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
