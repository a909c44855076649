import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import { useDeployers } from "@/components/data/use-deployers";
import { useRead } from "@/components/data/use-read";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { useViewer } from "@/components/data/viewer";
import { FormDialog } from "@/components/ui/dialog";
import { Fetched } from "@/components/ui/fetched";
import { CheckField, SelectField } from "@/components/ui/labelled";
import { Facts } from "@/components/ui/table";
import type { MemberView } from "@/lib/identity/teams/members";

const KINDS = ["owned", "scheduled", "tokens", "kubeconfigs", "logins"] as const;

export function RemoveMemberDialog({ member: { id, name, provider } }: { member: MemberView }): ReactNode {
  const t = useTranslations("members");
  const { userId, role } = useViewer();
  const own = userId === id;
  const action = useAction("removeMember", own ? () => location.assign("/") : closeDialog);
  const query = useRead("getHoldings", id, { enabled: !action.isSuccess });
  const heirs = useDeployers().filter(([one]) => one !== id);
  const { values, field } = useTyped(
    { heirId: own ? heirs[0]?.[0] : userId, keepSchedules: role === "admin", revoke: role === "admin" },
    action,
  );
  const { heirId, keepSchedules, revoke } = values;

  return (
    <FormDialog
      danger
      title={name}
      submit={t(own ? "leave" : "remove")}
      action={action}
      input={{ userId: id, heirId, revoke, schedules: keepSchedules ? "handOver" : "remove" }}
    >
      <p>{t("removeHelp", { follows: String(provider !== null) })}</p>
      <Fetched query={query}>
        {(held) => (
          <>
            <Facts
              rows={KINDS.map((kind) => [
                t(`holdings.${kind}`),
                held[kind].map((one) => one.name).join(", ") || "–",
              ])}
            />
            {held.owned.length + held.scheduled.length > 0 && (
              <SelectField label={t("heir")} options={heirs} {...field("heirId")} />
            )}
            {role === "admin" && held.scheduled.length > 0 && (
              <CheckField
                label={t("keepSchedules")}
                help={t("keepSchedulesHelp")}
                {...field("keepSchedules")}
              />
            )}
            {role === "admin" && held.kubeconfigs.length + held.logins.length > 0 && (
              <CheckField label={t("revokeAccess")} help={t("revokeAccessHelp")} {...field("revoke")} />
            )}
          </>
        )}
      </Fetched>
    </FormDialog>
  );
}
