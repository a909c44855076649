import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { TLSSocket } from "node:tls";
import { CLOUD_IDS, CLOUD_PROFILES } from "@/lib/clouds/registry";
import { Refusal } from "@/lib/sandbox/refusal";
import { Account } from "./account";
import { alibaba } from "./alibaba";
import { spot } from "./spot";
import { volcengine } from "./volcengine";

const CLOUDS = { alibaba, spot, volcengine };

/** Each key has only the policies that Slipway prints for its cloud. */
function isAllowed({ requiredPolicy, optionalPolicy }, permission) {
  return [requiredPolicy, optionalPolicy]
    .flatMap((policy) => policy.Statement.flatMap(({ Action }) => Action))
    .some((action) => new RegExp(`^${action.replace("*", ".*")}$`, "i").test(permission));
}

function makeCertificate(folder) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(folder, name));
  const names = Object.values(CLOUDS).flatMap(({ hosts }) => hosts.map((host) => `DNS:${host}`));
  const options = "req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=stand-in".split(" ");
  execFileSync("openssl", [...options, "-addext", `subjectAltName=${names}`, "-keyout", key, "-out", cert], {
    stdio: "pipe",
  });
  return { file: cert, key: readFileSync(key), cert: readFileSync(cert) };
}

/**
 * Stands in for the three clouds' HTTP APIs, on loopback. It is a proxy that answers by itself and forwards nothing,
 * so that an unchanged plugin reaches it under the clouds' own host names.
 */
export async function startStandIn(folder) {
  const accounts = new Map();
  /** Calls that it has no answer for or that the policy lacks, which a check must not pass over. */
  const unanswered = new Set();

  async function answer({ method, url, headers }, body) {
    const request = { method, url: new URL(url, `http://${headers.host}`), headers, body };
    const [key] = /STANDIN[\da-f]{16}/.exec(`${headers.authorization} ${url} ${body}`) ?? [];
    const { account, cloud, profile } = accounts.get(key) ?? {};
    if (!account) return { status: 401, body: { Code: "InvalidAccessKeyId.NotFound" } };
    try {
      const { action, permission, input, writes, handle } = cloud.read(request, account);
      if (!handle) throw new Error(`The stand-in has no ${action}.`);
      if (permission && !isAllowed(profile, permission)) unanswered.add(`The policy lacks ${permission}.`);
      if (writes) account.writes.push({ action, input: structuredClone(input) });
      const reply = structuredClone(cloud.reply(handle() ?? {}));
      if (writes) await account.afterWrite(action);
      return { status: 200, body: reply };
    } catch (error) {
      if (!(error instanceof Refusal)) unanswered.add(error.stack);
      return { status: error.status ?? 400, body: cloud.refusal(error) };
    }
  }

  const server = createServer(async (request, response) => {
    const { status, body } = await answer(request, await text(request).catch(() => ""));
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  const { file, ...identity } = makeCertificate(folder);
  server.on("connect", ({ url }, socket) => {
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    const secure = url.endsWith(":443");
    server.emit("connection", secure ? new TLSSocket(socket, { isServer: true, ...identity }) : socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    unanswered,
    /** What sends a server's calls, and those of its plugins, here. */
    env: {
      ...Object.fromEntries(
        ["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"].map((name) => [name, url]),
      ),
      NO_PROXY: "127.0.0.1,localhost",
      no_proxy: "127.0.0.1,localhost",
      SSL_CERT_FILE: file,
      NODE_EXTRA_CA_CERTS: file,
    },
    /** For a server in a process that has started already, and so cannot be made to trust the certificate. */
    endpoints: Object.fromEntries(CLOUD_IDS.map((id) => [`SLIPWAY_${id.toUpperCase()}_ENDPOINT`, url])),
    /** A new account, with a network and whatever else a wizard can be asked to use. */
    openAccount(cloudId) {
      const [account, cloud] = [new Account(), CLOUDS[cloudId]];
      accounts.set(account.key, { account, cloud, profile: CLOUD_PROFILES[cloudId] });
      cloud.furnish?.(account);
      return { account, credentials: cloud.credentials(account.key), effectOf: cloud.effectOf };
    },
    close: () => server.close().closeAllConnections(),
  };
}
