import { createHash } from "node:crypto";
import { omit } from "es-toolkit";
import { type JsonObject, leaves } from "@/lib/platform/json";

// A bridged provider records beside its outputs how to turn them back into Terraform's state.
// It panics when the outputs no longer have the layout that the record describes.
const KEY = "__pulumi_raw_state_delta";

function layoutOf(state: JsonObject): string {
  const paths = leaves(state).flatMap(([path, leaf]) => (leaf ? [path] : []));
  return createHash("sha256").update(paths.sort().join()).digest("base64url").slice(0, 12);
}

export function withLayout(state: JsonObject): JsonObject {
  return { ...state, [KEY]: layoutOf(state) };
}

export function withoutLayout(recorded: JsonObject): JsonObject {
  const state = omit(recorded, [KEY]);
  if (recorded[KEY] !== undefined && recorded[KEY] !== layoutOf(state))
    throw new Error("panic: Failed to recover raw state");
  return state;
}
