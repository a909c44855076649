import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request as forward } from "node:http";
import { createServer } from "node:https";

/** Ends TLS and, like nginx by default, sends its own Host header on. */
export async function startTlsProxy(server) {
  const pem = execFileSync(
    "openssl",
    "req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=localhost -days 1".split(" "),
    { stdio: ["ignore", "pipe", "ignore"] },
  );
  const proxy = createServer({ key: pem, cert: pem }, (request, response) => {
    const headers = {
      ...request.headers,
      host: `127.0.0.1:${server.port}`,
      "x-forwarded-for": "203.0.113.7",
    };
    const upstream = forward(server.url + request.url, { method: request.method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(upstream.on("error", () => response.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    url: `https://localhost:${proxy.address().port}`,
    close: () => proxy.close().closeAllConnections(),
  };
}
