import { sortBy } from "es-toolkit";
import * as z from "zod";
import { parseInput } from "./input";

export const PageLimit = z.int().min(1).max(500).default(50);
export const CursorRequest = z.object({ cursor: z.string().max(100).optional(), limit: PageLimit });

export interface CursorPage<Item> {
  data: Item[];
  /** Null on the last page. */
  nextCursor: string | null;
}

/** Takes the rows after a cursor, of which there may be more than the limit. */
export function cursorPage<Item extends { id: string }>(rows: Item[], limit: number): CursorPage<Item> {
  const data = rows.slice(0, limit);
  return { data, nextCursor: rows.length > limit ? (data.at(-1)?.id ?? null) : null };
}

/** For a short list that is all at hand. In the order of the ids, a removed item shifts no other. */
export function pageOf<Item extends { id: string }>(items: Item[], raw: unknown): CursorPage<Item> {
  const { cursor = "", limit } = parseInput(CursorRequest, raw);
  return cursorPage(
    sortBy(
      items.filter(({ id }) => id > cursor),
      ["id"],
    ),
    limit,
  );
}

export const Item = z.object({ id: z.string() });
