import { forRoute } from "@/app/_server/calls";
import { OPERATIONS } from "@/lib/entry/api/calls";
import { readJson } from "@/lib/entry/api/read-json";
import { found } from "@/lib/platform/errors";

/** What the pages read. It is no server action, because Next runs a page's actions one at a time. */
export function POST(request: Request, { params }: { params: Promise<{ name: string }> }): Promise<Response> {
  return forRoute(async (ctx) => {
    const { name } = await params;
    const query = found(OPERATIONS.find((operation) => operation.query === name));
    return Response.json({ data: await query.withRawInput(ctx, await readJson(request, query.mostBytes)) });
  });
}
