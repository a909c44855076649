import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { issueAt, useAction } from "@/components/data/use-action";
import { useTyped } from "@/components/data/use-typed";
import { CheckList } from "@/components/ui/check-list";
import { FormDialog } from "@/components/ui/dialog";
import { SelectField, TextField } from "@/components/ui/labelled";
import { CHANNEL_KINDS, TOPICS } from "@/lib/identity/core/notification-kinds";
import type { ChannelView } from "@/lib/identity/notifications/channels";
import { LOCALE_NAMES, LOCALES } from "@/lib/platform/locales";

export function ChannelDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("channels");
  const action = useAction("addChannel", onClose);
  const { values, set, text } = useTyped<
    Pick<ChannelView, "name" | "kind" | "topics" | "locale"> & { address: string; secret: string }
  >({ name: "", kind: "slack", topics: [...TOPICS], locale: useLocale(), address: "", secret: "" }, action);
  const { kind } = values;
  return (
    <FormDialog title={t("add")} submit={t("save")} {...{ action, onClose }} input={values}>
      <TextField label={t("name")} {...text("name")} />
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
        {...text("address")}
      />
      {["dingtalk", "feishu", "webhook"].includes(kind) && (
        <TextField
          label={t("secret")}
          help={t("secretHelp", { kind })}
          optional={kind !== "webhook"}
          type="password"
          autoComplete="new-password"
          {...text("secret")}
        />
      )}
      <CheckList
        label={t("topic")}
        issue={issueAt(action.error, "topics")}
        options={TOPICS.map((topic) => [topic, t(`topics.${topic}`)])}
        values={values.topics}
        onChange={(topics) => set({ topics })}
      />
      <SelectField
        label={t("language")}
        value={values.locale}
        options={LOCALES.map((locale) => [locale, LOCALE_NAMES[locale]])}
        onChange={(locale) => set({ locale })}
      />
    </FormDialog>
  );
}
