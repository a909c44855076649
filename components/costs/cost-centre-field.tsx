import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { useDenial } from "@/components/data/viewer";
import { IssueText, SelectField } from "@/components/ui/labelled";
import { Notice } from "@/components/ui/notice";
import type { Issue } from "@/lib/platform/issues";

interface Props {
  /** Whose spend it is. Their first cost centre is the default. */
  memberId: string;
  label: string;
  help?: string;
  value: string | undefined;
  issue: Issue | undefined;
  onChange(id: string): void;
}

/** A member chooses among their own cost centres, and an operator among all. */
export function CostCentreField({ memberId, value, ...field }: Props): ReactNode {
  const t = useTranslations("wizard");
  const onlyOwn = useDenial("operate");
  const all = useRead("listCostCentres", null).data ?? [];
  const open = all.filter(({ closed }) => !closed);
  const own = open.filter(({ memberIds }) => memberIds.includes(memberId));
  const choices = (onlyOwn ? own : open).map(({ id, name }) => [id, name] as const);
  if (choices.length === 0)
    return (
      onlyOwn &&
      all.some(({ memberIds }) => memberIds.includes(memberId)) && (
        <div className="col-span-full">
          <Notice tone="bad">
            <IssueText issue={{ path: "costCentreId", code: "costCentresClosed" }} />
          </Notice>
        </div>
      )
    );
  return (
    <SelectField
      {...field}
      value={value || own[0]?.id}
      options={own.length > 0 ? choices : [["", t("unset")], ...choices]}
    />
  );
}
