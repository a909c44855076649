/** Follows `nextCursor` from the first page of a list to its last. */
export async function* everyPage<Page extends { nextCursor: string | null }>(
  load: (cursor: string | undefined) => Promise<Page>,
): AsyncGenerator<Page> {
  let cursor: string | undefined;
  do {
    const page = await load(cursor);
    yield page;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}
