import { compact, memoize } from "es-toolkit";
import * as z from "zod";
import type { LoadedSpec, Source } from "@/lib/blueprints/spec-files/spec-file";
import { operation } from "@/lib/identity/core/operation";
import { issueWording } from "@/lib/identity/core/translator";
import { invalid } from "@/lib/platform/errors";
import type { FileIssue } from "@/lib/platform/issues";
import { MAX_FILE_BYTES } from "@/lib/platform/sizes";

/** JSON escapes a file's quotes and line ends, which can double its size. */
export const MAX_FILE_REQUEST_BYTES = 2 * MAX_FILE_BYTES;
const MAX_FILES = 200;

export const FileInput = z.object({
  text: z.string().optional().describe("One file"),
  files: z
    .array(z.object({ name: z.string().max(1000), text: z.string() }))
    .min(1)
    .max(MAX_FILES)
    .optional()
    .describe(
      "Instead of `text`: a Terraform folder's .tf and .tfvars files, and the scripts that they read",
    ),
});

export function sourceOf({ text, files }: z.output<typeof FileInput>): Source {
  if (files && text !== undefined) throw invalid([{ path: "text", code: "doesNotApply" }]);
  const source = files ?? text;
  if (source === undefined) throw invalid([{ path: "text", code: "required" }]);
  return source;
}

export interface DescribedSpec extends Omit<LoadedSpec, "notes"> {
  /** Each sentence names something that could not be taken over as it is. */
  notes: string[];
  /** These are the same notes, each with its code, path and line. */
  issues: FileIssue[];
}

export async function noteWording(): Promise<(note: FileIssue) => string> {
  // A large state repeats the same few sentences for each of its resources.
  const sentenceOf = memoize(await issueWording(), {
    getCacheKey: ({ code, params }) => JSON.stringify([code, params]),
  });
  return (note) => compact([note.line && `Line ${note.line}`, note.path, sentenceOf(note)]).join(": ");
}

export const readSpecs = operation({
  route: "POST /spec-files",
  summary: "Read a spec file, an API body, Terraform or a Pulumi export",
  permission: "read",
  input: FileInput,
  maxBytes: MAX_FILE_REQUEST_BYTES,
  async run({ fileReader }, input): Promise<DescribedSpec[]> {
    const specs = await fileReader.specs(sourceOf(input));
    const inWords = await noteWording();
    return specs.map((loaded) => ({ ...loaded, notes: loaded.notes.map(inWords), issues: loaded.notes }));
  },
});
