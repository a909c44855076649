import { forRoute, pageInput } from "@/app/_server/calls";
import { operationNamed } from "@/lib/entry/api/calls";
import { TEAM_HEADER } from "@/lib/platform/headers";

/** The pages call every operation here, by its name. */
export function POST(request: Request, { params }: { params: Promise<{ name: string }> }): Promise<Response> {
  return forRoute(async (ctx) => {
    const operation = operationNamed(ctx, (await params).name, request.headers.get(TEAM_HEADER));
    const input = await pageInput(request, operation.maxBytes);
    return Response.json({ data: (await operation.withRawInput(ctx, input)) ?? null });
  });
}
