import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { Socket } from "node:net";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import { onTestFinished, vi } from "vitest";

function certificateFor(hosts) {
  const names = hosts.map((host) => `${/^[\d.]+$/.test(host) ? "IP" : "DNS"}:${host}`);
  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy -keyout -";
  return execFileSync("openssl", [...options.split(" "), "-addext", `subjectAltName=${names}`], {
    stdio: "pipe",
    encoding: "utf8",
  });
}

/** A call that goes round the proxy fails here, and does not leave the machine. */
export function keepToLoopback() {
  const { connect } = Socket.prototype;
  return vi.spyOn(Socket.prototype, "connect").mockImplementation(function (...args) {
    const [{ host = "localhost" }] = args.flat();
    if (["127.0.0.1", "localhost"].includes(host)) return connect.apply(this, args);
    process.nextTick(() => this.destroy(new Error(`A direct connection to ${host}`)));
    return Object.assign(this, { connecting: true });
  });
}

export function trust(pem) {
  const { createSecureContext } = tls;
  return vi
    .spyOn(tls, "createSecureContext")
    .mockImplementation((options) => createSecureContext({ ...options, ca: options.ca || pem }));
}

/**
 * For the rest of the test, the environment names a proxy on loopback. It forwards nothing: it plays `hosts` itself,
 * and `answer` gives each request's `[status, body]`.
 */
export async function useProxy(hosts, answer = () => [200, {}]) {
  const pem = certificateFor(hosts);
  const proxy = { pem, tunnels: [], requests: [], refusal: undefined };
  const server = createServer(async (incoming, response) => {
    const { method, headers, socket } = incoming;
    const url = new URL(incoming.url, `${socket.encrypted ? "https" : "http"}://${headers.host}`);
    const request = { method, url, headers, socket, body: await text(incoming) };
    proxy.requests.push(request);
    const [status, body] = await answer(request);
    response
      .writeHead(status, { "content-type": "application/json", connection: "close" })
      .end(typeof body === "string" ? body : JSON.stringify(body));
  });
  server.on("connect", ({ url, headers }, socket) => {
    proxy.tunnels.push(url);
    proxy.authorization = headers["proxy-authorization"];
    socket.on("error", () => {});
    if (proxy.refusal) return socket.end(`HTTP/1.1 ${proxy.refusal} No\r\n\r\n`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const identity = { isServer: true, key: pem, cert: pem, requestCert: true };
    server.emit("connection", url.endsWith("443") ? new tls.TLSSocket(socket, identity) : socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.url = `http://slipway:proxy-password@127.0.0.1:${server.address().port}`;
  for (const [name, value] of Object.entries({
    HTTPS_PROXY: proxy.url,
    HTTP_PROXY: proxy.url,
    NO_PROXY: "",
  })) {
    vi.stubEnv(name, value);
    vi.stubEnv(name.toLowerCase(), value);
  }
  const spies = [keepToLoopback(), trust(pem)];
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
  return proxy;
}
