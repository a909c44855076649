import { useMessages, useTranslations } from "next-intl";
import { wordKeys } from "@/components/ui/field-name";
import type { FormMessages } from "@/lib/identity/core/messages";

interface Words {
  /** The message under a key, or else the key: a provider's own term, such as `PL1`, needs none. */
  word(section: keyof FormMessages, key: string): string;
  /** The message for a field, or for one of its values. */
  about(section: "labels" | "help" | "choices", path: string, value?: string | number): string | undefined;
  label(path: string): string;
}

export function useFormWords(): Words {
  const t = useTranslations("form");
  const { form } = useMessages();
  const find = (section: keyof FormMessages, key: string): string | undefined =>
    Object.hasOwn(form[section], key) ? t(`${section}.${key}`) : undefined;
  const about: Words["about"] = (section, path, value) =>
    wordKeys(path, value)
      .map((key) => find(section, key))
      .find(Boolean);
  return {
    about,
    word: (section, key) => find(section, key) ?? key,
    label: (path) => about("labels", path) ?? path,
  };
}
