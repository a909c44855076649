import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** Each SDK loads on first use: the ECS one alone takes most of a second. */
export const sdks = {
  bss: (): typeof import("@alicloud/bssopenapi20171214") => require("@alicloud/bssopenapi20171214"),
  cms: (): typeof import("@alicloud/cms20190101") => require("@alicloud/cms20190101"),
  core: (): typeof import("@alicloud/openapi-core") => require("@alicloud/openapi-core"),
  cs: (): typeof import("@alicloud/cs20151215") => require("@alicloud/cs20151215"),
  dara: (): typeof import("@darabonba/typescript") => require("@darabonba/typescript"),
  ecs: (): typeof import("@alicloud/ecs20140526") => require("@alicloud/ecs20140526"),
  nas: (): typeof import("@alicloud/nas20170626") => require("@alicloud/nas20170626"),
  sts: (): typeof import("@alicloud/sts20150401") => require("@alicloud/sts20150401"),
  vpc: (): typeof import("@alicloud/vpc20160428") => require("@alicloud/vpc20160428"),
};
