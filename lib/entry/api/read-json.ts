import { AppError, invalid } from "@/lib/platform/errors";
import { MAX_INPUT_BYTES } from "@/lib/platform/sizes";

/** An empty body gives undefined. Reading stops at the limit, whatever length was declared. */
export async function readJson(request: Request, maxBytes = MAX_INPUT_BYTES): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  await request.body?.pipeTo(
    new WritableStream({
      write(chunk: Uint8Array) {
        if ((size += chunk.length) > maxBytes)
          throw new AppError(maxBytes > MAX_INPUT_BYTES ? "fileTooLarge" : "tooLarge");
        chunks.push(chunk);
      },
    }),
    { preventCancel: true },
  );
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
    return text.trim() ? JSON.parse(text) : undefined;
  } catch {
    throw invalid([{ path: "", code: "notJson" }]);
  }
}
