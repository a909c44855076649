import { stringify } from "yaml";
import type { FileIssue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { shareable } from "@/lib/spec/reusable";
import type { Blueprint } from "../blueprint";

export interface SourceFile extends JsonObject {
  name: string;
  text: string;
}

/** One file's text, or the files of a Terraform folder. */
export type Source = string | SourceFile[];

export interface SpecFile {
  name?: string;
  region?: string;
  spec: JsonObject;
}

/** A field whose value the file does not give. */
export interface Question {
  /** Its path in the spec, or `region`. */
  field: string;
  /** What the file refers to, such as `alicloud_vswitch.main.id`. Empty if the file says nothing. */
  dependsOn: string;
}

/** One resource of a file, as a spec. */
export interface LoadedSpec extends SpecFile {
  blueprintId: string;
  /** What the file calls it. */
  address: string;
  /** All that is not in the spec as the file has it. */
  notes: FileIssue[];
  questions: Question[];
}

/** A blueprint together with its id. */
export interface Kind {
  id: string;
  blueprint: Blueprint;
}

export function writeSpecFile(
  { id, blueprint }: Kind,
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
