import { compact, mapValues, omit } from "es-toolkit";
import { get, has, set } from "es-toolkit/compat";
import { Region } from "@/lib/clouds/region";
import {
  isObject,
  type Json,
  type JsonObject,
  listOrEmpty,
  objectOrEmpty,
  objectsIn,
} from "@/lib/platform/json";
import { SECRET } from "@/lib/spec/placeholders";
import type { ForeignResource } from "./foreign";

/** Terraform writes a sensitive path as steps, each a list's index, a map's key or a block's name. */
function pathOf(steps: Json): string[] {
  return objectsIn(steps).map(({ value }) => String(isObject(value) ? value.value : value));
}

/** Reads `terraform.tfstate`, without what it marks as sensitive. */
export function terraformStateResources(state: JsonObject): ForeignResource[] {
  return objectsIn(state.resources)
    .filter(({ mode }) => mode !== "data")
    .flatMap(({ module, type, name, instances }) =>
      objectsIn(instances).map(({ attributes, index_key: index, sensitive_attributes: sensitive }) => {
        const properties = objectOrEmpty(attributes);
        for (const path of listOrEmpty(sensitive).map(pathOf))
          if (has(properties, path) && get(properties, path)) set(properties, path, SECRET);
        return {
          type: String(type),
          name: index === undefined ? String(name) : `${name}-${index}`,
          address: compact([module, type, name]).join(".") + (index === undefined ? "" : `[${index}]`),
          id: String(properties.id),
          properties: omit(properties, ["id"]),
          recorded: true,
        };
      }),
    );
}

/** Pulumi wraps a secret in an object with this key. */
const PULUMI_SIGNATURE = "4dabf18193072939515e22adb298388d";

function withoutSecrets(value: Json | undefined): Json {
  if (Array.isArray(value)) return value.map(withoutSecrets);
  if (!isObject(value)) return value ?? null;
  return PULUMI_SIGNATURE in value ? SECRET : mapValues(omit(value, ["__defaults"]), withoutSecrets);
}

/** Reads what `pulumi stack export` prints. */
export function pulumiResources(deployment: JsonObject): ForeignResource[] {
  const resources = objectsIn(deployment.resources);
  const regions = new Map<Json | undefined, Json | undefined>(
    resources.map(({ urn, id, inputs }) => [`${urn}::${id}`, objectOrEmpty(inputs).region]),
  );
  return resources
    .filter(
      ({ type, custom, delete: replaced }) =>
        custom !== false && !replaced && !String(type).startsWith("pulumi:"),
    )
    .map(({ urn, type, id, inputs, provider }) => {
      const name = String(urn).replace(/.*::/, "");
      return {
        type: String(type),
        name,
        address: name,
        id: String(id),
        region: Region.safeParse(regions.get(provider)).data,
        properties: objectOrEmpty(withoutSecrets(inputs)),
        recorded: true,
      };
    });
}
