import { stringify } from "yaml";
import type { FileIssue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { shareable } from "@/lib/spec/reusable";
import type { Blueprint } from "../blueprint";

export interface SourceFile extends JsonObject {
  name: string;
  text: string;
}

/** A source is one file's text, or the files of a Terraform folder. */
export type Source = string | SourceFile[];

export interface SpecFile {
  name?: string;
  region?: string;
  spec: JsonObject;
}

/** A question is a field whose value the file does not give. */
export interface Question {
  /** The field is a path in the spec, or `region`. */
  field: string;
  /** The file refers to this, such as `alicloud_vswitch.main.id`. It is empty if the file says nothing. */
  dependsOn: string;
}

/** A loaded spec is made from one resource of a file. */
export interface LoadedSpec extends SpecFile {
  blueprintId: string;
  /** The file is in Slipway's own format, so its specs are meant to be deployed as they are. */
  native?: boolean;
  /** The file names the cloud account by its name or id. */
  account?: string;
  /** The address is the file's name for the resource. */
  address: string;
  /** The notes name everything that the spec does not hold as the file has it. */
  notes: FileIssue[];
  questions: Question[];
}

export interface NamedBlueprint {
  id: string;
  blueprint: Blueprint;
}

export function writeSpecFile(
  { id, blueprint }: NamedBlueprint,
  { name, region, spec }: SpecFile,
  format: "yaml" | "json",
): string {
  const document = {
    blueprint: id,
    specVersion: blueprint.specVersion,
    name: name || undefined,
    region,
    spec: shareable(blueprint.fields, spec),
  };
  return format === "json"
    ? `${JSON.stringify(document, null, 2)}\n`
    : stringify(document, { aliasDuplicateObjects: false, lineWidth: 0 });
}
