import { attempt } from "es-toolkit";
import type { PageViewer } from "./viewer";

export const DRAFT_PREFIX = "slipway-draft";

/** Lists one person's drafts in this browser. A browser that refuses storage has none. */
export function storedDrafts({ userId }: PageViewer): { name: string; subject?: string; text: string }[] {
  const [, entries] = attempt(() => Object.entries<string>(localStorage));
  return (entries ?? []).flatMap(([name, text]) => {
    const [prefix, , owner, subject] = name.split(":");
    return prefix === DRAFT_PREFIX && owner === userId ? [{ name, subject, text }] : [];
  });
}

export function isPlain(text: string): boolean {
  return text.startsWith("{");
}

/** Says whether an earlier release left drafts unencrypted, without loading the cipher. */
export function hasPlainDrafts(viewer: PageViewer): boolean {
  return storedDrafts(viewer).some(({ text }) => isPlain(text));
}
