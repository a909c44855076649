import type { NextRequest } from "next/server";
import * as z from "zod";
import { forRoute } from "@/app/_server/calls";
import { toProblem } from "@/app/_server/services";
import type { Context } from "@/lib/identity/core/context";
import { AppError } from "@/lib/platform/errors";
import { parseInput } from "@/lib/platform/input";
import { followRun, type RunUpdate } from "@/lib/provisioning/runs/follow-run";

const Position = z.coerce.number().pipe(z.int32().min(0));

/** The person behind each open stream of this process. */
const viewers = new Map<AbortSignal, string>();

/** One person may hold half of the streams. Returns the function that gives the place back. */
function admit(
  { actor, settings: { SLIPWAY_MAX_STREAMS: limit } }: Context,
  stream: AbortSignal,
): () => void {
  const own = [...viewers.values()].filter((userId) => userId === actor.userId).length;
  if (viewers.size >= limit || own >= limit / 2) throw new AppError("tooManyStreams");
  const leave = (): void => void viewers.delete(stream);
  if (!stream.aborted) viewers.set(stream, actor.userId);
  stream.addEventListener("abort", leave);
  return leave;
}

/** Viewers at the same position get the same update, so it is encoded once. */
const frames = new WeakMap<RunUpdate, Buffer>();

function frameOf(update: RunUpdate, position: number): Buffer {
  const frame = frames.get(update) ?? Buffer.from(`id: ${position}\ndata: ${JSON.stringify(update)}\n\n`);
  frames.set(update, frame);
  return frame;
}

export function GET(
  request: NextRequest,
  { params }: { params: Promise<{ id: string }> },
): Promise<Response> {
  return forRoute(async (ctx) => {
    let position = parseInput(
      Position,
      request.headers.get("last-event-id") ?? request.nextUrl.searchParams.get("after"),
    );
    const tail = parseInput(Position, request.nextUrl.searchParams.get("tail"));
    const updates = await followRun(ctx, (await params).id, position, request.signal, tail);
    const leave = admit(ctx, request.signal);
    const stream = new ReadableStream<Buffer>({
      async pull(controller) {
        // On a fault the stream just ends, and the browser opens it again.
        const next = await updates.next().catch((error) => void toProblem(error));
        if (!next || next.done) {
          leave();
          return controller.close();
        }
        position = next.value.events.at(-1)?.seq ?? position;
        controller.enqueue(frameOf(next.value, position));
      },
      cancel() {
        leave();
        void updates.return(undefined);
      },
    });
    return new Response(stream, {
      headers: {
        "content-type": "text/event-stream",
        "cache-control": "no-store, no-transform",
        "x-accel-buffering": "no",
      },
    });
  });
}
