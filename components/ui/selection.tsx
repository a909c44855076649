import { intersection, xor } from "es-toolkit";
import { useTranslations } from "next-intl";
import { type ComponentProps, type ReactNode, useState } from "react";

export interface RowSelection {
  /** Only those that are still on offer. */
  ids: string[];
  clear(): void;
  /** For a row. */
  box(id: string, label: string): ReactNode;
  /** For the table's head. */
  allBox: ReactNode;
}

function Box(input: ComponentProps<"input">): ReactNode {
  return <input type="checkbox" className="block size-4 accent-accent" {...input} />;
}

/** Tick boxes for the rows of a table. */
export function useSelection(offered: string[]): RowSelection {
  const t = useTranslations("common");
  const [ticked, setTicked] = useState<string[]>([]);
  const ids = intersection(offered, ticked);
  const all = ids.length > 0 && ids.length === offered.length;
  return {
    ids,
    clear: () => setTicked([]),
    box: (id, name) =>
      offered.includes(id) && (
        <Box
          aria-label={t("select", { name })}
          checked={ids.includes(id)}
          onChange={() => setTicked(xor(ids, [id]))}
        />
      ),
    allBox: (
      <Box
        aria-label={t("selectAll")}
        disabled={offered.length === 0}
        checked={all}
        onChange={() => setTicked(all ? [] : offered)}
      />
    ),
  };
}
