import type { Target } from "./blueprint";

export const OWNER_TAG = "slipway-deployment";

/** Everything that takes tags gets these, so that a resource can be traced to its deployment. */
export function ownerTags(target: Target): Record<string, string> {
  return target.imported ? {} : { [OWNER_TAG]: target.id };
}

/** Merges the user's tags with the owner's tag, for a provider that takes a map. */
export function tagMap(target: Target, own: Record<string, string> = {}): Record<string, string> | undefined {
  const tags = { ...own, ...ownerTags(target) };
  return Object.keys(tags).length > 0 ? tags : undefined;
}

/** Merges the user's tags with the owner's tag, for a provider that takes rows. */
export function tagRows(
  target: Target,
  own: { key: string; value?: string }[] = [],
): { key: string; value: string }[] | undefined {
  const tags = tagMap(target, Object.fromEntries(own.map(({ key, value = "" }) => [key, value])));
  return tags && Object.entries(tags).map(([key, value]) => ({ key, value }));
}
