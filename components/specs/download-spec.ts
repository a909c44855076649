import { download } from "@/components/data/download";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { SpecFile } from "@/lib/spec-files/spec-file";

export const SPEC_FORMATS = ["yaml", "json"] as const;

export async function downloadSpec(
  id: string,
  file: SpecFile,
  format: (typeof SPEC_FORMATS)[number],
): Promise<void> {
  // The YAML library is large, so it loads when someone needs it.
  const [{ writeSpecFile }, blueprint] = await Promise.all([
    import("@/lib/spec-files/spec-file"),
    loadBlueprint(id),
  ]);
  download(`${file.name || id}.${format}`, writeSpecFile({ id, blueprint }, file, format));
}
