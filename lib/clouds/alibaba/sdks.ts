import { createRequire } from "node:module";
import { outboundAgent } from "@/lib/platform/network/agent";

const require = createRequire(import.meta.url);

/** An ECS instance's own metadata service, which no proxy can reach for it. */
const METADATA_HOST = "100.100.100.200";

// The SDKs accept proxy settings and never read them, and take no agent. All their requests pass through here.
const transport: typeof import("httpx") = require("httpx");
const { request } = transport;
transport.request = (url, options) =>
  request(url, new URL(url).host === METADATA_HOST ? options : { ...options, agent: outboundAgent });

/** Each SDK loads on first use: the ECS one alone takes most of a second. */
export const sdks = {
  bss: (): typeof import("@alicloud/bssopenapi20171214") => require("@alicloud/bssopenapi20171214"),
  cms: (): typeof import("@alicloud/cms20190101") => require("@alicloud/cms20190101"),
  core: (): typeof import("@alicloud/openapi-core") => require("@alicloud/openapi-core"),
  credentials: (): typeof import("@alicloud/credentials") => require("@alicloud/credentials"),
  cs: (): typeof import("@alicloud/cs20151215") => require("@alicloud/cs20151215"),
  dara: (): typeof import("@darabonba/typescript") => require("@darabonba/typescript"),
  ecs: (): typeof import("@alicloud/ecs20140526") => require("@alicloud/ecs20140526"),
  nas: (): typeof import("@alicloud/nas20170626") => require("@alicloud/nas20170626"),
  sts: (): typeof import("@alicloud/sts20150401") => require("@alicloud/sts20150401"),
  vpc: (): typeof import("@alicloud/vpc20160428") => require("@alicloud/vpc20160428"),
};
