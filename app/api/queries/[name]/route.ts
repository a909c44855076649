import { forRoute } from "@/app/_server/calls";
import { readJson } from "@/lib/api/read-json";
import { found } from "@/lib/errors";
import { QUERIES } from "../queries";

export function POST(request: Request, { params }: { params: Promise<{ name: string }> }): Promise<Response> {
  return forRoute(async (ctx) => {
    const query = found(new Map(Object.entries(QUERIES)).get((await params).name));
    return Response.json({ data: await query(ctx, await readJson(request)) });
  });
}
