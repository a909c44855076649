import { currentClient } from "@/app/_server/client";
import { services, toProblem } from "@/app/_server/services";
import { answer, problemResponse } from "@/lib/entry/api/answer";

async function handle(
  request: Request,
  { params }: { params: Promise<{ path: string[] }> },
): Promise<Response> {
  const path = `/${(await params).path.join("/")}`;
  return answer(services(), request, path, (await currentClient()).address).catch((error) =>
    problemResponse(toProblem(error)),
  );
}

export { handle as DELETE, handle as GET, handle as PATCH, handle as POST, handle as PUT };
