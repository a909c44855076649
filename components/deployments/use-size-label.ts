import { useTranslations } from "next-intl";
import { useFormWords } from "@/components/form/form-words";
import type { ScalableSize } from "@/lib/blueprints/blueprint";

export function useSizeLabel(): (size: ScalableSize) => string {
  const t = useTranslations("scaling");
  const words = useFormWords();
  return ({ path, of }) => (of ? t("sizeOf", { label: words.label(path), of }) : words.label(path));
}
