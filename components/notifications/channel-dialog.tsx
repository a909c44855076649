import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { AccountLimit } from "@/components/accounts/account-limit";
import { useAction } from "@/components/data/use-action";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { FormDialog } from "@/components/ui/dialog";
import { CheckList, SelectField, TextField } from "@/components/ui/labelled";
import { CHANNEL_KINDS, TOPICS } from "@/lib/identity/core/notification-kinds";
import type { ChannelView } from "@/lib/identity/notifications/channels";
import { LOCALE_NAMES, LOCALES } from "@/lib/platform/locales";

export function ChannelDialog(): ReactNode {
  const t = useTranslations("channels");
  const action = useAction("addChannel", closeDialog);
  const { values, set, field } = useTyped<
    Pick<ChannelView, "name" | "kind" | "topics" | "locale" | "accountIds"> &
      Record<"address" | "secret" | "tags", string>
  >(
    {
      name: "",
      kind: "slack",
      topics: [...TOPICS],
      locale: useLocale(),
      address: "",
      secret: "",
      accountIds: [],
      tags: "",
    },
    action,
  );
  const { kind } = values;
  return (
    <FormDialog title={t("add")} submit={t("save")} action={action} input={values}>
      <TextField label={t("name")} {...field("name")} />
      <SelectField
        label={t("kind")}
        value={kind}
        options={CHANNEL_KINDS.map((one) => [one, t(`kinds.${one}`)])}
        onChange={(kind) => set({ kind, secret: "" })}
      />
      <TextField
        label={t("address", { kind })}
        help={kind === "email" ? undefined : t("addressHelp")}
        autoComplete="off"
        {...field("address")}
      />
      {["dingtalk", "feishu", "webhook", "alertmanager"].includes(kind) && (
        <TextField
          label={t("secret", { kind })}
          help={t("secretHelp", { kind })}
          optional={kind !== "webhook"}
          type="password"
          autoComplete="new-password"
          {...field("secret")}
        />
      )}
      <CheckList
        label={t("topic")}
        options={TOPICS.map((topic) => [topic, t(`topics.${topic}`)])}
        {...field("topics")}
      />
      <AccountLimit help={t("accountsHelp")} {...field("accountIds")} />
      <TextField
        optional
        label={t("tags")}
        help={t("tagsHelp")}
        placeholder="env=prod, team"
        {...field("tags")}
      />
      <SelectField
        label={t("language")}
        options={LOCALES.map((locale) => [locale, LOCALE_NAMES[locale]])}
        {...field("locale")}
      />
    </FormDialog>
  );
}
