import { createRequire } from "node:module";
import { outboundAgent } from "@/lib/platform/network/agent";

const require = createRequire(import.meta.url);

/** No proxy can reach an ECS instance's own metadata service. */
const METADATA_HOST = "100.100.100.200";

// The SDKs ignore their proxy settings and take no agent, so the HTTP library that they share is patched.
const transport: typeof import("httpx") = require("httpx");
const { request } = transport;
transport.request = (url, options) =>
  request(url, new URL(url).host === METADATA_HOST ? options : { ...options, agent: outboundAgent });

/** Each SDK loads on first use: the ECS one alone takes most of a second. */
export const sdks = {
  get bss(): typeof import("@alicloud/bssopenapi20171214") {
    return require("@alicloud/bssopenapi20171214");
  },
  get cms(): typeof import("@alicloud/cms20190101") {
    return require("@alicloud/cms20190101");
  },
  get core(): typeof import("@alicloud/openapi-core") {
    return require("@alicloud/openapi-core");
  },
  get credentials(): typeof import("@alicloud/credentials") {
    return require("@alicloud/credentials");
  },
  get cs(): typeof import("@alicloud/cs20151215") {
    return require("@alicloud/cs20151215");
  },
  get dara(): typeof import("@darabonba/typescript") {
    return require("@darabonba/typescript");
  },
  get ecs(): typeof import("@alicloud/ecs20140526") {
    return require("@alicloud/ecs20140526");
  },
  get nas(): typeof import("@alicloud/nas20170626") {
    return require("@alicloud/nas20170626");
  },
  get sts(): typeof import("@alicloud/sts20150401") {
    return require("@alicloud/sts20150401");
  },
  get vpc(): typeof import("@alicloud/vpc20160428") {
    return require("@alicloud/vpc20160428");
  },
};
