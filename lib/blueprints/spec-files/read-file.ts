import { sumBy } from "es-toolkit";
import { createScanner } from "jsonc-parser";
import { AppError, found, invalid, isAppError } from "@/lib/platform/errors";
import { type FileIssue, firstIssues } from "@/lib/platform/issues";
import { isObject, type JsonObject } from "@/lib/platform/json";
import { MAX_FILE_BYTES } from "@/lib/platform/sizes";
import { unixText } from "@/lib/platform/typing";
import { BLUEPRINT_IDS, loadBlueprint } from "../registry";
import { type ForeignResource, MAX_RESOURCES } from "./foreign";
import { readOwnFormat } from "./own-format";
import { parseJson } from "./parse-json";
import { parseYaml } from "./parse-yaml";
import { located, type Parsed, refusal } from "./parsed";
import type { LoadedSpec, NamedBlueprint, Source, SourceFile } from "./spec-file";
import { pulumiResources, terraformStateResources } from "./states";
import { configuredResources } from "./terraform/configuration";
import { isConfiguration, isValues } from "./terraform/file-names";
import { addBlocks, emptyFolder, type Folder, readFolder } from "./terraform/folder";
import { isShowOutput, showOutputResources } from "./terraform/show";
import { translateResources } from "./translate";

const TERRAFORM_BLOCKS = ["resource", "variable", "provider", "data", "module", "locals", "terraform"];
const BLOCK_LINE = new RegExp(`^[ \\t]*(?:${TERRAFORM_BLOCKS.join("|")})\\b[ \\t\\w"-]*\\{`, "m");

/** Undoes what copying from a web page or a chat adds, and keeps every line's number. */
function cleanPastedText(text: string): string {
  return unixText(text)
    .replace(/^(\s*)```\w*(\n[^]*\n)```\s*$/, "$1$2")
    .replace(/^ *\u00A0[ \u00A0]*|[:-]\u00A0/gm, (spacing) => spacing.replaceAll("\u00A0", " "));
}

function isJson(text: string): boolean {
  const scanner = createScanner(text, true);
  scanner.scan();
  return /[{[]/.test(text.charAt(scanner.getTokenOffset()));
}

/** A script in Terraform or YAML can look like the other format, so the first match decides. */
function isTerraform(text: string): boolean {
  const [block, spec] = [text.search(BLOCK_LINE), text.search(/^["']?spec["']?:/m)];
  return block >= 0 && (spec < 0 || block < spec);
}

function loadBlueprints(): Promise<NamedBlueprint[]> {
  return Promise.all(BLUEPRINT_IDS.map(async (id) => ({ id, blueprint: await loadBlueprint(id) })));
}

async function specsOfFolder(folder: Folder): Promise<LoadedSpec[]> {
  const blueprints = await loadBlueprints();
  const types = blueprints.flatMap(({ blueprint: { coverage, translation } }) => [
    ...coverage.map(({ terraform }) => terraform),
    ...(translation?.neighbours ?? []),
  ]);
  return translateResources(blueprints, await configuredResources(folder, new Set(types)));
}

function resourcesIn(content: JsonObject, blueprints: NamedBlueprint[]): ForeignResource[] {
  if (isObject(content.deployment)) return pulumiResources(content.deployment);
  if (Array.isArray(content.resources)) return terraformStateResources(content);
  if (isShowOutput(content)) return showOutputResources(content);
  const bodies = blueprints.flatMap(({ blueprint: { translation, coverage } }) =>
    Object.entries(translation?.bodiesIn?.(content) ?? {}).map(([address, properties]) => ({
      type: found(coverage[0]).type,
      address,
      properties,
      apiBody: true,
    })),
  );
  if (bodies.length === 0) throw refusal("notASpecFile");
  return bodies;
}

async function specsOfDocument({ content }: Parsed): Promise<LoadedSpec[]> {
  if (!isObject(content)) throw refusal("notASpecFile");
  if (isObject(content.spec)) return [await readOwnFormat(content)];
  if (TERRAFORM_BLOCKS.some((block) => block in content))
    return specsOfFolder(addBlocks(emptyFolder(), content));
  const blueprints = await loadBlueprints();
  const resources = resourcesIn(content, blueprints);
  if (resources.length > MAX_RESOURCES) throw refusal("maxItems", { params: { limit: MAX_RESOURCES } });
  return translateResources(blueprints, resources);
}

/** Among several documents, an issue that has no line of its own gets its document's first. */
async function locatedSpecs(parsed: Parsed, amongOthers: boolean): Promise<LoadedSpec[]> {
  const withLines = (issues: FileIssue[]): FileIssue[] =>
    located(parsed, issues).map((issue) =>
      amongOthers ? { ...issue, line: issue.line ?? parsed.firstLine } : issue,
    );
  try {
    return (await specsOfDocument(parsed)).map((spec) => ({ ...spec, notes: withLines(spec.notes) }));
  } catch (error) {
    throw isAppError(error) ? invalid(withLines(firstIssues(error.problem.issues ?? []))) : error;
  }
}

async function specsOfFiles(files: SourceFile[]): Promise<LoadedSpec[]> {
  const [{ name, text } = { name: "", text: "" }, another] = files;
  if (another && files.some((file) => isConfiguration(file.name)))
    return specsOfFolder(await readFolder(files));
  if (another || isValues(name)) throw refusal("needsTerraform");
  if (!isJson(text) && (isConfiguration(name) || isTerraform(text)))
    return specsOfFolder(await readFolder([{ name: "main.tf", text }]));

  const documents = isJson(text) ? [parseJson(text)] : parseYaml(text);
  if (documents.length === 0) throw refusal("notASpecFile");
  const specs = [];
  for (const parsed of documents) specs.push(...(await locatedSpecs(parsed, documents.length > 1)));
  return specs;
}

/**
 * Reads a spec file, Terraform's files or output, a Pulumi stack export, or a document of a cloud's own API.
 * It can take seconds, so the server calls it through `Services`, in a process of its own.
 */
export async function readSpecs(source: Source): Promise<LoadedSpec[]> {
  const files = typeof source === "string" ? [{ name: "", text: source }] : source;
  if (sumBy(files, ({ text }) => Buffer.byteLength(text)) > MAX_FILE_BYTES)
    throw new AppError("fileTooLarge");
  return specsOfFiles(files.map(({ name, text }) => ({ name, text: cleanPastedText(text) }))).catch((error) =>
    Promise.reject(error instanceof RangeError ? refusal("tooComplex") : error),
  );
}
