import got, { type Got } from "got";
import { outboundAgent } from "./agent";

/** Slipway makes its own HTTP calls with this client, because `fetch` ignores the proxy settings. */
export const http: Got = got.extend({
  agent: { http: outboundAgent, https: outboundAgent },
  // Retries are off, because got would repeat a PUT that a cloud may already have acted on.
  retry: { limit: 0 },
  headers: { "user-agent": "Slipway" },
});
