import { camelCase, groupBy, isEqual, omitBy } from "es-toolkit";
import type { Coverage, Translation } from "../blueprint";
import type { ForeignResource } from "./foreign";

/** Merges a block's identical copies into one resource with a count, for a blueprint that has a count. */
export function withCopiesMerged(
  resources: ForeignResource[],
  countField: NonNullable<Translation["copies"]>,
  { perResource = {} }: Partial<Coverage>,
): ForeignResource[] {
  const listFor = (key: string): string | undefined =>
    Object.hasOwn(perResource, camelCase(key)) ? perResource[camelCase(key)] : undefined;
  const shared = ({ properties }: ForeignResource): object =>
    omitBy(properties, (_value, key) => Boolean(listFor(String(key))));
  const blocks = groupBy(resources, ({ copyOf, address }) => `.${copyOf?.address ?? address}`);
  return Object.values(blocks).flatMap((copies): ForeignResource[] => {
    const [first, second] = copies;
    if (!first?.copyOf || !second || !copies.every((one) => isEqual(shared(one), shared(first))))
      return copies.map(({ copies: open, ...one }) => ({
        ...one,
        properties: { ...one.properties, [countField]: open ?? 1 },
      }));
    const properties = Object.entries(first.properties).map(([key, value]) => {
      const list = listFor(key);
      return list ? [list, copies.map((one) => one.properties[key] ?? null)] : [key, value];
    });
    return [
      {
        ...first,
        ...first.copyOf,
        properties: { ...Object.fromEntries(properties), [countField]: copies.length },
      },
    ];
  });
}
