import { get, toPath } from "es-toolkit/compat";
import * as z from "zod";
import { Region } from "@/lib/clouds/region";
import { invalid } from "@/lib/platform/errors";
import { JsonObjectInput, parseInput, TypedText } from "@/lib/platform/input";
import { firstIssues, isError, isLeftOpen, type Issue, joinPath, rootOf } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { diffSpecs } from "@/lib/spec/diff";
import { shareable } from "@/lib/spec/reusable";
import { BLUEPRINT_IDS, loadBlueprint } from "../registry";
import type { LoadedSpec } from "./spec-file";

const Envelope = z.strictObject({
  blueprint: TypedText.toLowerCase().pipe(z.enum(BLUEPRINT_IDS)),
  specVersion: z.coerce.number().int().min(1).default(1),
  name: z.string().optional(),
  account: z.string().trim().max(200).optional(),
  region: Region.optional(),
  spec: JsonObjectInput,
});

/** Slipway writes this format itself, so a file with a fault is refused. */
export async function readOwnFormat(content: JsonObject): Promise<LoadedSpec> {
  const { blueprint: blueprintId, specVersion, name, account, region, spec } = parseInput(Envelope, content);
  const blueprint = await loadBlueprint(blueprintId);
  if (specVersion > blueprint.specVersion) throw invalid([{ path: "specVersion", code: "newerSpec" }]);
  const raw = blueprint.migrate(spec, specVersion);
  const { values, issues, dropped } = blueprint.read(shareable(blueprint.fields, raw));
  const inFile = (issue: Issue): Issue => ({ ...issue, path: joinPath("spec", issue.path) });
  // A rule across fields leaves the values in place, so the wizard can show it at its field.
  const isLost = (field: string): boolean =>
    get(raw, field) !== undefined && get(values, field) === undefined;
  const faults = issues.filter((issue) => isError(issue) && !isLeftOpen(issue) && isLost(rootOf(issue.path)));
  if (faults.length > 0) throw invalid(faults.map(inFile));
  const secrets = Object.keys(raw).filter((field) => blueprint.fields[field]?.control.kind === "secret");
  const removed = diffSpecs(spec, raw).filter(({ after }) => after === undefined);
  const notes = [
    ...removed.map(({ path }) => ({ path: toPath(path).join("."), code: "notTaken" })),
    ...dropped.map((path) => ({ path, code: "doesNotApply" })),
    ...secrets.map((path) => ({ path, code: "secretLeftOut" })),
  ];
  return {
    blueprintId,
    address: name ?? blueprintId,
    native: true,
    name,
    account,
    region,
    spec: values,
    notes: firstIssues(notes.map(inFile)),
    questions: [],
  };
}
