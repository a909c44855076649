import { useTranslations } from "next-intl";
import type { ComponentProps, ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { CheckList } from "@/components/ui/labelled";

/** Picks the cloud accounts that a token or a channel is limited to. */
export function AccountLimit(
  field: Omit<ComponentProps<typeof CheckList<string>>, "label" | "options">,
): ReactNode {
  const t = useTranslations("accountLimit");
  const accounts = useRead("listAccounts", null).data ?? [];
  return (
    <CheckList optional label={t("label")} options={accounts.map(({ id, name }) => [id, name])} {...field} />
  );
}

export function useAccountNames(): (ids: string[]) => string[] {
  const t = useTranslations("accountLimit");
  const accounts = useRead("listAccounts", null).data;
  return (ids) =>
    accounts ? ids.map((id) => accounts.find((one) => one.id === id)?.name ?? t("removed")) : [];
}
