import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import { messageOf } from "@/lib/platform/errors";
import type { Json } from "@/lib/platform/json";

export interface ApiRequest {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface ApiResponse {
  status: number;
  body: Json;
}

export async function serveApi(
  answer: (request: ApiRequest) => Promise<ApiResponse>,
): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    const { method = "GET", url = "/", headers } = request;
    void text(request)
      .then((body) => answer({ method, url: new URL(url, "http://sandbox"), headers, body }))
      .catch((error): ApiResponse => ({
        status: 500,
        body: { Code: "InternalError", Message: messageOf(error) },
      }))
      .then(({ status, body }) =>
        response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body)),
      );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  return {
    url: `http://127.0.0.1:${typeof address === "object" ? address?.port : address}`,
    close: () => server.close().closeAllConnections(),
  };
}
