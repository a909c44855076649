import { attempt } from "es-toolkit";
import { AppError, invalid } from "@/lib/platform/errors";
import { MAX_INPUT_BYTES } from "@/lib/platform/sizes";

export async function textOfFile(file: File, maxBytes: number): Promise<string> {
  if (file.size > maxBytes) throw new AppError(maxBytes > MAX_INPUT_BYTES ? "fileTooLarge" : "tooLarge");
  const bytes = await file.arrayBuffer();
  const [, text] = attempt(() => new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  if (text === null) throw invalid([{ path: "", code: "notUtf8" }]);
  return text;
}
