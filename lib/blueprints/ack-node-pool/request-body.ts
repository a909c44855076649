import { set } from "es-toolkit/compat";
import { joinPath } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import { type Field, fieldsOf } from "@/lib/spec/field";
import { fromProvider } from "@/lib/spec/wire";
import type { Translation } from "../blueprint";
import { loginMethodOf } from "../shared/login";
import { schema } from "./spec";

/** The request groups what the provider keeps side by side. */
const SECTIONS = ["nodepool_info", "scaling_group", "kubernetes_config", "node_config", "upgrade_config"];

/** Where the request's name, without case and underscores, is not the field's. */
const ALIASES: Record<string, string> = {
  name: "nodePoolName",
  autoscaling: "scalingConfig",
  mininstances: "minSize",
  maxinstances: "maxSize",
  enable: "enabled",
  keypair: "keyName",
  spotpricelimit: "spotPriceLimits",
  systemdiskkmskeyid: "systemDiskKmsKey",
  cmsenabled: "installCloudMonitor",
  runtime: "runtimeName",
  id: "privatePoolOptionsId",
  matchcriteria: "privatePoolOptionsMatchCriteria",
  diskname: "name",
  reservedmemory: "reservedMemories",
};

/** The fields that no input stands for, from the inputs that imply them. */
export function modesOf({ keyName, scalingConfig }: JsonObject): JsonObject {
  return {
    loginMethod: loginMethodOf(keyName),
    sizing: String(objectOrEmpty(scalingConfig).enable) === "true" ? "autoscaling" : "fixed",
  };
}

/** Reads the body of ACK's `CreateClusterNodePool` call, as its console and API explorer show it. */
export function translate(body: JsonObject): Translation | undefined {
  if (!SECTIONS.some((section) => section in body)) return undefined;
  const inputs: JsonObject = {};
  const origins: Record<string, string> = {};
  const skipped: string[] = [];

  function place(field: Field, value: Json, from: string, to: string): void {
    const { control } = field;
    origins[to] = from;
    if (control.kind === "group" && isObject(value)) return spread(control.fields, value, from, to);
    if (control.kind === "list" && Array.isArray(value))
      return value.forEach((row, index) =>
        place(control.item, row, joinPath(from, index), joinPath(to, index)),
      );
    set(inputs, to, value);
  }

  function spread(fields: Record<string, Field>, object: JsonObject, from: string, to: string): void {
    for (const [key, value] of Object.entries(object)) {
      const plain = key.replaceAll("_", "").toLowerCase();
      const entries = Object.entries(fields);
      const [name, field] =
        entries.find(([one]) => one.toLowerCase() === plain) ??
        entries.find(([one]) => one === ALIASES[plain]) ??
        [];
      const source = joinPath(from, key);
      if (value === undefined || value === null || value === "" || source === "auto_scaling.enable") continue;
      if (SECTIONS.includes(key) && isObject(value)) spread(fields, value, source, to);
      else if (name && field && field.control.kind !== "secret")
        place(field, value, source, joinPath(to, name));
      else if (source !== "scaling_group.period_unit") skipped.push(source);
    }
  }

  const fields = fieldsOf(schema.shape);
  spread(fields, body, "", "");
  return {
    spec: {
      ...fromProvider(fields, inputs),
      ...modesOf({ keyName: inputs.keyName, scalingConfig: body.auto_scaling }),
    },
    origins,
    skipped,
  };
}
