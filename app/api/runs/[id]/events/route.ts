import type { NextRequest } from "next/server";
import * as z from "zod";
import { forRoute } from "@/app/_server/calls";
import { parseInput } from "@/lib/input";
import { followRun } from "@/lib/runs/follow-run";

const Position = z.coerce.number().pipe(z.int32().min(0));

export function GET(
  request: NextRequest,
  { params }: { params: Promise<{ id: string }> },
): Promise<Response> {
  return forRoute(async (ctx) => {
    let position = parseInput(
      Position,
      request.headers.get("last-event-id") ?? request.nextUrl.searchParams.get("after"),
    );
    const updates = await followRun(ctx, (await params).id, position, request.signal);
    const stream = new ReadableStream<string>({
      async pull(controller) {
        const { done, value: update } = await updates.next();
        if (done) return controller.close();
        position = update.events.at(-1)?.seq ?? position;
        controller.enqueue(`id: ${position}\ndata: ${JSON.stringify(update)}\n\n`);
      },
      cancel: () => void updates.return(undefined),
    });
    return new Response(stream.pipeThrough(new TextEncoderStream()), {
      headers: {
        "content-type": "text/event-stream",
        "cache-control": "no-store, no-transform",
        "x-accel-buffering": "no",
      },
    });
  });
}
