import { forRoute } from "@/app/_server/calls";
import { AppError, found, invalid } from "@/lib/errors";
import { MAX_INPUT_BYTES } from "@/lib/input";
import { QUERIES } from "../queries";

export function POST(request: Request, { params }: { params: Promise<{ name: string }> }): Promise<Response> {
  return forRoute(async (ctx) => {
    const query = found(new Map(Object.entries(QUERIES)).get((await params).name));
    if (Number(request.headers.get("content-length") ?? Infinity) > MAX_INPUT_BYTES)
      throw new AppError("tooLarge");
    const input: unknown = await request
      .json()
      .catch(() => Promise.reject(invalid([{ path: "", code: "malformed" }])));
    return Response.json({ data: await query(ctx, input) });
  });
}
