import { compact } from "es-toolkit";
import * as z from "zod";
import { readSpecs } from "@/lib/blueprints/spec-files/read-file";
import type { LoadedSpec } from "@/lib/blueprints/spec-files/spec-file";
import { operation } from "@/lib/identity/core/operation";
import { MAX_FILE_BYTES } from "@/lib/platform/sizes";
import { issueWording } from "./problems";

/** In JSON, a file's quotes and line ends take twice their room. */
const MAX_FILE_REQUEST_BYTES = 2 * MAX_FILE_BYTES;
const FileText = z.object({ text: z.string() });

export const loadSpecs = operation({
  query: "specsInFile",
  permission: "read",
  input: FileText,
  mostBytes: MAX_FILE_REQUEST_BYTES,
  async run(_ctx, { text }): Promise<LoadedSpec[]> {
    return readSpecs(text);
  },
});

export interface DescribedSpec extends Omit<LoadedSpec, "notes"> {
  notes: string[];
}

export async function notesInWords({ notes }: LoadedSpec): Promise<string[]> {
  const sentenceOf = await issueWording();
  return notes.map((note) =>
    compact([note.line && `Line ${note.line}`, note.path, sentenceOf(note)]).join(": "),
  );
}

export const describeSpecs = operation({
  route: "POST /spec-files",
  summary: "Read a spec file, an API body, Terraform or a Pulumi export",
  permission: "read",
  input: FileText,
  mostBytes: MAX_FILE_REQUEST_BYTES,
  async run(_ctx, { text }): Promise<DescribedSpec[]> {
    return Promise.all(
      (await readSpecs(text)).map(async (loaded) => ({ ...loaded, notes: await notesInWords(loaded) })),
    );
  },
});
