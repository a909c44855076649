import * as z from "zod";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { JsonObjectInput } from "@/lib/platform/input";
import { mapSecrets, STORED_SECRET } from "@/lib/spec/secrets";

const Stored = z.object({
  name: z.string(),
  accountId: z.string(),
  region: z.string(),
  preset: z.string().optional(),
  expiresInDays: z.string().optional(),
  costCentreId: z.string().optional(),
  spec: JsonObjectInput,
  /** What a loaded file left to be asked. */
  questions: z.array(z.object({ field: z.string(), dependsOn: z.string() })).optional(),
});

/** All that a wizard holds, as typed. */
export type Draft = z.infer<typeof Stored>;

// A browser may refuse storage, or hold something damaged. Neither may stop the wizard.

export function loadDraft(key: string): Draft | undefined {
  try {
    return Stored.parse(JSON.parse(localStorage.getItem(key) ?? ""));
  } catch {
    return undefined;
  }
}

/** Returns whether it could be kept. */
export function saveDraft(
  key: string,
  draft: Draft | undefined,
  { fields }: Pick<Blueprint, "fields">,
): boolean {
  const spec =
    draft && mapSecrets(fields, draft.spec, (value) => (value === STORED_SECRET ? value : undefined));
  try {
    if (spec) localStorage.setItem(key, JSON.stringify({ ...draft, spec }));
    else localStorage.removeItem(key);
    return true;
  } catch {
    return false;
  }
}

/** `subject` is a blueprint, or the revision that is edited. Drafts from different starting points are kept apart. */
export function draftKey(
  { teamId, userId }: { teamId: string; userId: string },
  subject: string,
  start: string | undefined,
): string {
  return ["slipway-draft", teamId, userId, subject, start].join(":");
}
