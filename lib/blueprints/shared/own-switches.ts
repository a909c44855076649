import type { Catalog, Option } from "@/lib/clouds/types";
import type { Issue } from "@/lib/platform/issues";
import { type Json, objectsIn } from "@/lib/platform/json";
import { contains, firstFreeBlock, overlaps } from "@/lib/spec/cidr";
import type { Field } from "@/lib/spec/field";
import type { CheckContext } from "../blueprint";
import { findOption } from "./sources";

// A deployment can add vSwitches of its own to an existing VPC.

async function rangesIn(
  vpcId: string,
  catalog: Catalog,
): Promise<{ ranges: string[]; switches: Option[] } | undefined> {
  const vpc = await findOption(catalog, "vpcs", vpcId);
  return (
    vpc && {
      ranges: String(vpc.facts?.cidrBlocks).split(","),
      switches: await catalog.list({ list: "vswitches", params: { vpcId } }),
    }
  );
}

/** Proposes a free range for each prefix length, or a smaller range where there is no room. */
export async function proposeRanges(
  vpcId: string,
  lengths: number[],
  catalog: Catalog,
): Promise<(string | undefined)[]> {
  const { ranges = [], switches = [] } = (await rangesIn(vpcId, catalog)) ?? {};
  const taken = switches.map(({ facts }) => String(facts?.cidrBlock));
  return lengths.map((length) => {
    const block = [length, length + 2, length + 4]
      .map((smaller) => firstFreeBlock(ranges, taken, smaller))
      .find(Boolean);
    if (block) taken.push(block);
    return block;
  });
}

/** The engine creates a vSwitch before it deletes one of another name, so the two would overlap. */
export const reusesOldRange: Field["forbids"] = (before, after) => {
  const rangesOf = (rows: Json | undefined): { name: string; range: string }[] =>
    objectsIn(rows).flatMap(({ zoneId, ...ranges }) =>
      Object.entries(ranges).map(([use, range]) => ({ name: `${zoneId} ${use}`, range: String(range) })),
    );
  const taken = rangesOf(before).find((old) =>
    rangesOf(after).some(({ name, range }) => name !== old.name && overlaps(range, old.range)),
  );
  return taken !== undefined && { code: "rangeStillInUse", params: { range: taken.range } };
};

export async function checkOwnRanges(
  vpcId: string | undefined,
  own: [path: string, range: string | undefined][],
  { catalog, owned }: CheckContext,
): Promise<Issue[]> {
  const vpc = vpcId && (await rangesIn(vpcId, catalog));
  if (!vpc) return [];
  return own.flatMap(([path, range], index): Issue[] => {
    if (!range) return [];
    if (!vpc.ranges.some((outer) => contains(outer, range)))
      return [{ path, code: "outsideVpc", params: { vpc: vpc.ranges.join(", ") } }];
    const overlapping = vpc.switches.find(
      ({ value, facts }) =>
        !owned.some(({ id }) => id === value) && overlaps(String(facts?.cidrBlock), range),
    );
    const other = overlapping
      ? `${overlapping.value} (${overlapping.facts?.cidrBlock})`
      : own.slice(0, index).find(([, earlier]) => earlier && overlaps(earlier, range))?.[1];
    return other ? [{ path, code: "overlaps", params: { other } }] : [];
  });
}
