import { sortBy } from "es-toolkit";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useBlueprint } from "@/components/data/use-blueprint";
import { useDenial } from "@/components/data/viewer";
import { useFormWords } from "@/components/form/form-words";
import { CheckList, CheckField } from "@/components/ui/labelled";
import type { InputOf } from "@/lib/entry/api/calls";
import { isVisible } from "@/lib/spec/field";

/** `open` is undefined while the template locks nothing. */
export function LockFields({
  proposal,
  open,
  onChange,
}: {
  proposal: InputOf<"assess">;
  open: string[] | undefined;
  onChange(open: string[] | undefined): void;
}): ReactNode {
  const t = useTranslations("templates");
  const words = useFormWords();
  const denial = useDenial("manageTeam");
  const { data: blueprint } = useBlueprint(proposal.blueprintId);
  const spec = blueprint?.read(proposal.spec).values ?? {};
  const fields = Object.values(blueprint?.steps ?? {})
    .flatMap((step) => Object.entries(step))
    .filter(([, field]) => isVisible(field, { spec, siblings: spec }));
  return (
    <fieldset disabled={Boolean(denial)} className="space-y-4">
      <CheckField
        label={t("lock")}
        help={denial ?? t("lockHelp")}
        value={open !== undefined}
        onChange={(locked) => onChange(locked ? [] : undefined)}
      />
      {open && (
        <CheckList
          label={t("open")}
          help={t("openHelp")}
          options={sortBy(fields, [([, field]) => Number(field.advanced ?? 0)]).map(([name]) => [
            name,
            words.label(name),
          ])}
          value={open}
          onChange={onChange}
        />
      )}
    </fieldset>
  );
}
