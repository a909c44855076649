import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { fromProvider } from "./wire";

const SCRIPT = `#!/bin/sh\n${"echo 你好\n".repeat(10)}`;
const ENCODED = Buffer.from(SCRIPT).toString("base64");
const blueprint = await loadBlueprint("elastigroup-aws");
const reported = (userData) => fromProvider(blueprint.fields, { userData });

test.each([
  ["in base64", ENCODED, SCRIPT],
  ["in lines of base64", ENCODED.replace(/.{76}/g, "$&\n"), SCRIPT],
  ["as text", SCRIPT, SCRIPT],
  ["as text without punctuation", "sudo reboot", "sudo reboot"],
  ["as a short word that could be base64", "poweroff", "poweroff"],
])("a script that the cloud reports %s is read as its text", (_form, value, text) => {
  expect(reported(value)).toEqual({ userData: text });
});

test.each([
  ["compressed", gzipSync(SCRIPT).toString("base64")],
  ["compressed, in lines", gzipSync(SCRIPT).toString("base64").replace(/.{20}/g, "$&\n")],
  ["as a hash", "da39a3ee5e6b4b0d3255bfef95601890afd80709"],
])("a script that the cloud reports %s is refused, and never taken garbled", (_form, value) => {
  const { issues } = blueprint.read({ ...reported(value), imported: true });
  expect(issues.filter(({ path }) => path === "userData")).toMatchObject([{ code: "malformed" }]);
});
