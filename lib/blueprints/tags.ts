import type { Target } from "./blueprint";

export const OWNER_TAG = "slipway-deployment";

/** Put on everything that takes tags, so that a resource can be traced to its deployment. */
export function ownerTags(target: Target): Record<string, string> {
  return target.imported ? {} : { [OWNER_TAG]: target.id };
}

/** The user's own tags and the owner's, for a provider that takes a map. */
export function tagMap(target: Target, own: Record<string, string> = {}): Record<string, string> | undefined {
  const tags = { ...own, ...ownerTags(target) };
  return Object.keys(tags).length > 0 ? tags : undefined;
}

/** The user's own tags and the owner's, for a provider that takes rows. */
export function tagRows(
  target: Target,
  own: { key: string; value?: string }[] = [],
): { key: string; value: string }[] | undefined {
  const tags = tagMap(target, Object.fromEntries(own.map(({ key, value = "" }) => [key, value])));
  return tags && Object.entries(tags).map(([key, value]) => ({ key, value }));
}
