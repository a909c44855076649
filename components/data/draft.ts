import { xchacha20poly1305 } from "@noble/ciphers/chacha";
import { bytesToUtf8, type Cipher, hexToBytes, utf8ToBytes } from "@noble/ciphers/utils";
import { managedNonce } from "@noble/ciphers/webcrypto";
import { attempt } from "es-toolkit";
import { fromUint8Array, toUint8Array } from "js-base64";
import * as z from "zod";
import { DRAFT_PREFIX, isPlain, storedDrafts } from "./stored-drafts";
import type { PageViewer } from "./viewer";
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
  /** For an edit: the spec that it began from, so that later changes can be carried into it. */
  base: JsonObjectInput.optional(),
  /** What a loaded file left to be asked. */
  questions: z.array(z.object({ field: z.string(), dependsOn: z.string() })).optional(),
});

/** All that a wizard holds, as typed. */
export type Draft = z.infer<typeof Stored>;

/** Where one person keeps one draft, and the key that the server gave their page for it. */
export interface DraftPlace {
  name: string;
  key: string;
}

function cipherOf(key: string): Cipher {
  return managedNonce(xchacha20poly1305)(hexToBytes(key));
}

/** A script or any other text may hold a secret, so the whole draft is encrypted. */
function seal(text: string, key: string): string {
  return fromUint8Array(cipherOf(key).encrypt(utf8ToBytes(text)));
}

// A browser may refuse storage, or hold something damaged. Neither may stop the wizard.

/**
 * Encrypts the person's drafts that an earlier release stored. It kept an edit's under `deployment@revision`, which
 * becomes the deployment's draft if that is the revision being edited.
 */
export function upgradeDrafts(viewer: PageViewer, edited: string | undefined): void {
  attempt(() => {
    for (const { name, subject, text } of storedDrafts(viewer)) {
      const newName = edited && subject === edited ? name.replace(/@\d+/, "") : name;
      if (isPlain(text) || newName !== name)
        localStorage.setItem(newName, isPlain(text) ? seal(text, viewer.draftKey) : text);
      if (newName !== name) localStorage.removeItem(name);
    }
  });
}

export function loadDraft({ name, key }: DraftPlace): Draft | undefined {
  try {
    const sealed = toUint8Array(localStorage.getItem(name) ?? "");
    return Stored.parse(JSON.parse(bytesToUtf8(cipherOf(key).decrypt(sealed))));
  } catch {
    return undefined;
  }
}

/** Returns whether it could be kept. */
export function saveDraft(
  { name, key }: DraftPlace,
  draft: Draft | undefined,
  { fields }: Pick<Blueprint, "fields">,
): boolean {
  const spec =
    draft && mapSecrets(fields, draft.spec, (value) => (value === STORED_SECRET ? value : undefined));
  try {
    if (spec) localStorage.setItem(name, seal(JSON.stringify({ ...draft, spec }), key));
    else localStorage.removeItem(name);
    return true;
  } catch {
    return false;
  }
}

/** `subject` is a blueprint, or the deployment that is edited. Drafts from different starting points are kept apart. */
export function draftPlace(
  { teamId, userId, draftKey }: PageViewer,
  subject: string,
  start: string | undefined,
): DraftPlace {
  return { name: [DRAFT_PREFIX, teamId, userId, subject, start].join(":"), key: draftKey };
}
