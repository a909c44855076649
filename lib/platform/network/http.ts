import got, { type Got } from "got";
import { outboundAgent } from "./agent";

/** The client for every HTTP call that Slipway makes itself. `fetch` knows no proxy. */
export const http: Got = got.extend({
  agent: { http: outboundAgent, https: outboundAgent },
  // got would repeat a PUT, and a cloud may already have acted on it.
  retry: { limit: 0 },
  headers: { "user-agent": "Slipway" },
});
