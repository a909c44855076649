import { type Messages, useMessages, useTranslations } from "next-intl";

/** The keys under which a field's words may stand, the most specific first: `disks/size` wins over `size`. */
export function wordKeys(path: string, value?: string | number): string[] {
  const names = [...(path.match(/[A-Za-z]\w*/g) ?? []), ...(value === undefined ? [] : [value])];
  return names.map((_name, start) => names.slice(start).join("/"));
}

/** Names the field at a path as the form does: `queues.1.maxCount` is "Queues 2 › Maximum nodes". */
export function useFieldName(): (path: string) => string {
  const t = useTranslations("common");
  // Only a page with a spec's form has its words.
  const { form, requestFields }: Partial<Messages> = useMessages();
  const labels = new Map(Object.entries({ ...requestFields, ...form?.labels }));
  return (path) => {
    const keys = path.replace(/^spec\./, "").split(".");
    const names: string[] = [];
    for (const [index, key] of keys.entries()) {
      const known = wordKeys(keys.slice(0, index + 1).join(".")).find((one) => labels.has(one));
      if (/^\d+$/.test(key)) names.push(t("row", { label: names.pop() ?? "", number: Number(key) + 1 }));
      else names.push(labels.get(known ?? "") ?? key);
    }
    return names.join(" › ");
  };
}
