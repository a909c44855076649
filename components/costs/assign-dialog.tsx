import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { issueAt, useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { useTyped } from "@/components/data/use-typed";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/labelled";
import type { InputOf } from "@/lib/entry/api/calls";
import type { Share } from "@/lib/identity/core/spending";
import { dayOf } from "@/lib/platform/calendar";

interface Props {
  name: string;
  subject: Pick<InputOf<"assignSpend">, "deploymentId" | "resourceId" | "accountId">;
  shares?: Share[];
  onClose(): void;
}

export function AssignDialog({ name, subject, shares = [], onClose }: Props): ReactNode {
  const t = useTranslations("costCentres");
  const action = useAction("assignSpend", onClose);
  const centres = useRead("costCentres", null).data?.filter(({ closed }) => !closed);
  const today = dayOf(useNow());
  const {
    values: { since, percents },
    set,
    text,
  } = useTyped<{ since: string; percents: Record<string, string> }>(
    {
      since: today,
      percents: Object.fromEntries(shares.map(({ costCentreId, percent }) => [costCentreId, percent])),
    },
    action,
  );
  const given = (centres ?? []).flatMap(({ id: costCentreId }) =>
    percents[costCentreId]?.trim() ? [{ costCentreId, percent: percents[costCentreId] }] : [],
  );

  return (
    <FormDialog
      title={t("assignNamed", { name })}
      submit={t("save")}
      {...{ action, onClose }}
      input={{ ...subject, since, shares: given }}
    >
      <p className="text-dim">{t(centres?.length === 0 ? "empty" : "sharesHelp")}</p>
      <div className="grid gap-x-4 sm:grid-cols-2">
        {centres?.map(({ id, name }) => (
          <TextField
            key={id}
            label={t("percentOf", { name })}
            inputMode="decimal"
            value={percents[id] ?? ""}
            issue={issueAt(
              action.error,
              `shares.${given.findIndex(({ costCentreId }) => costCentreId === id)}.percent`,
            )}
            onChange={(event) => set({ percents: { ...percents, [id]: event.target.value } })}
          />
        ))}
      </div>
      <TextField
        type="date"
        label={t("since")}
        help={t(since < today ? "backdated" : "sinceHelp")}
        {...text("since")}
        issue={issueAt(action.error, "since") ?? issueAt(action.error, "shares")}
      />
    </FormDialog>
  );
}
