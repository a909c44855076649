import { compact, memoize, uniq } from "es-toolkit";
import * as z from "zod";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { LoadedSpec, Source } from "@/lib/blueprints/spec-files/spec-file";
import { type AccountView, listAccounts } from "@/lib/identity/accounts/list-accounts";
import { operation } from "@/lib/identity/core/operation";
import { issueWording } from "@/lib/identity/core/translator";
import { invalid } from "@/lib/platform/errors";
import type { FileIssue } from "@/lib/platform/issues";
import { MAX_FILE_BYTES } from "@/lib/platform/sizes";
import { foldText } from "@/lib/platform/typing";
import { idsIn, nameIn } from "@/lib/spec/references";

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
  /** These values stand where an id belongs, so each may name another deployment. */
  references: string[];
  /** The file names this one of the team's accounts. */
  accountId?: string;
}

export function isAccountNamed({ id, name }: AccountView, wanted: string): boolean {
  return [id, foldText(name).toLowerCase()].includes(foldText(wanted).toLowerCase());
}

export async function noteWording(): Promise<(note: FileIssue) => string> {
  // A large state repeats the same few sentences for each of its resources.
  const sentenceOf = memoize(await issueWording(), {
    getCacheKey: ({ code, params }) => JSON.stringify([code, params]),
  });
  return (note) => compact([note.line && `Line ${note.line}`, note.path, sentenceOf(note)]).join(": ");
}

async function referencesIn({ blueprintId, spec }: LoadedSpec): Promise<string[]> {
  return uniq(idsIn((await loadBlueprint(blueprintId)).read(spec)).map(({ value }) => nameIn(value)));
}

export const readSpecs = operation({
  route: "POST /spec-files",
  summary: "Read a spec file, an API body, Terraform or a Pulumi export",
  permission: "read",
  withinAccounts: true,
  input: FileInput,
  maxBytes: MAX_FILE_REQUEST_BYTES,
  async run(ctx, input): Promise<DescribedSpec[]> {
    const specs = await ctx.fileReader.specs(sourceOf(input));
    const inWords = await noteWording();
    const accounts = specs.some(({ account }) => account) ? await listAccounts(ctx) : [];
    const described = specs.map(async (loaded) => {
      const { account: value } = loaded;
      const accountId = accounts.find((one) => value && isAccountNamed(one, value))?.id;
      const unknown =
        value && !accountId ? [{ path: "account", code: "noSuchAccount", params: { value } }] : [];
      const issues = [...unknown, ...loaded.notes];
      const references = loaded.native ? await referencesIn(loaded) : [];
      return { ...loaded, accountId, references, issues, notes: issues.map(inWords) };
    });
    return Promise.all(described);
  },
});
