import { pageInput, problemAnswer } from "@/app/_server/calls";
import { currentClient } from "@/app/_server/client";
import { services } from "@/app/_server/services";
import { LINK_CALLS } from "@/lib/entry/api/link-calls";
import { AppError } from "@/lib/platform/errors";
import { isKeyOf } from "@/lib/platform/json";

export async function POST(
  request: Request,
  { params }: { params: Promise<{ name: string }> },
): Promise<Response> {
  try {
    const { name } = await params;
    if (!isKeyOf(LINK_CALLS, name)) throw new AppError("notFound");
    const data = await LINK_CALLS[name](services(), await pageInput(request), await currentClient());
    return Response.json({ data });
  } catch (error) {
    return problemAnswer(error);
  }
}
