import { refusal } from "@/lib/blueprints/spec-files/parsed";
import { readSpecs } from "@/lib/blueprints/spec-files/read-file";
import type { Source } from "@/lib/blueprints/spec-files/spec-file";
import { readSheet } from "@/lib/monitoring/prices/read-sheet";
import { ifRefused } from "@/lib/platform/errors";
import { MAX_FILE_BYTES } from "@/lib/platform/sizes";

// This runs in a process of its own. Each export takes what a person uploaded, and gives an `Outcome` as JSON.

async function outcomeOf(read: () => unknown): Promise<string> {
  async function answer(): Promise<string> {
    const json = JSON.stringify({ data: await read() });
    // The web process has to parse the result, and a small file can expand into a huge one.
    if (json.length > MAX_FILE_BYTES) throw refusal("tooComplex");
    return json;
  }
  // The Terraform parser never answers once it is out of memory. Unref the channel, so that this process then ends.
  process.channel?.unref();
  return answer()
    .catch(ifRefused((problem) => JSON.stringify({ problem })))
    .finally(() => process.channel?.ref());
}

export function specs(source: Source): Promise<string> {
  return outcomeOf(() => readSpecs(source));
}

export function sheet(csv: string): Promise<string> {
  return outcomeOf(() => readSheet(csv));
}
