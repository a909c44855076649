import { Download } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { download } from "@/components/data/download";
import { MenuItem } from "@/components/ui/menu";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { SpecFile } from "@/lib/blueprints/spec-files/spec-file";

const SPEC_FORMATS = ["yaml", "json"] as const;

async function downloadSpec(
  id: string,
  file: SpecFile,
  format: (typeof SPEC_FORMATS)[number],
): Promise<void> {
  // The YAML library is large, so it loads when someone needs it.
  const [{ writeSpecFile }, blueprint] = await Promise.all([
    import("@/lib/blueprints/spec-files/spec-file"),
    loadBlueprint(id),
  ]);
  download(`${file.name || id}.${format}`, writeSpecFile({ id, blueprint }, file, format));
}

export function SpecDownloadItems({ blueprintId, file }: { blueprintId: string; file: SpecFile }): ReactNode {
  const t = useTranslations("specFiles");
  return SPEC_FORMATS.map((format) => (
    <MenuItem key={format} icon={Download} onSelect={() => void downloadSpec(blueprintId, file, format)}>
      {t("download", { format: format.toUpperCase() })}
    </MenuItem>
  ));
}
