import * as z from "zod";
import { invalid } from "./errors";
import { parseInput } from "./input";

// Every list is read in the same way: by a cursor and a limit, which give `data` and `nextCursor`.

export const PageLimit = z.int().min(1).max(500).default(50);
export const CursorRequest = z.object({ cursor: z.string().max(300).optional(), limit: PageLimit });

/** Use this for a list whose cursor is the id of the last row that was read. */
export const IdCursorRequest = CursorRequest.extend({ cursor: z.uuid().optional() });

export interface CursorPage<Item> {
  data: Item[];
  /** The cursor is null on the last page. */
  nextCursor: string | null;
}

/** Takes the rows after a cursor, of which there may be more than the limit. */
export function cursorPage<Item extends { id: string }>(rows: Item[], limit: number): CursorPage<Item> {
  const data = rows.slice(0, limit);
  return { data, nextCursor: rows.length > limit ? (data.at(-1)?.id ?? null) : null };
}

/** Pages a short list that is in memory. The cursor names the items on both sides, so it still works if one is removed. */
export function pageOf<Item extends { id: string }>(items: Item[], raw: unknown): CursorPage<Item> {
  const { cursor = "", limit } = parseInput(CursorRequest, raw);
  const [last = -1, next = -1] = cursor.split("~").map((id) => items.findIndex((item) => item.id === id));
  if (cursor && last < 0 && next < 0) throw invalid([{ path: "cursor", code: "staleCursor" }]);
  const rest = items.slice(last < 0 && cursor ? next : last + 1);
  const { data, nextCursor } = cursorPage(rest, limit);
  return { data, nextCursor: nextCursor && `${nextCursor}~${rest[limit]?.id}` };
}
