"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useAccountNames } from "@/components/accounts/account-limit";
import { ActionButton } from "@/components/actions/action-button";
import { ConfirmButton } from "@/components/actions/confirm-dialog";
import { useRead } from "@/components/data/use-read";
import { useSearchParam } from "@/components/data/use-search-param";
import { useDenial } from "@/components/data/viewer";
import { SectionHeader } from "@/components/shell/section-header";
import { Badge } from "@/components/ui/badge";
import { DialogButton } from "@/components/ui/dialog";
import { Ago, Moment } from "@/components/ui/figures";
import { ListCard } from "@/components/ui/list-card";
import { ProblemText } from "@/components/ui/notice";
import { ROWS_PER_PAGE } from "@/components/ui/table";
import { isAlertKind } from "@/lib/identity/core/notification-kinds";
import { ChannelDialog } from "./channel-dialog";

const TONES = { pending: "warn", delivered: "good", failed: "bad" } as const;

function Deliveries({ denial }: { denial?: string }): ReactNode {
  const t = useTranslations();
  const [cursor] = useSearchParam("cursor");
  const query = useRead("listDeliveries", denial ? undefined : { cursor, limit: ROWS_PER_PAGE }, {
    refetchInterval: 3000,
    placeholderData: keepPreviousData,
  });
  return (
    <ListCard
      title={t("channels.deliveries")}
      {...{ query, denial }}
      empty={t("channels.noDeliveries")}
      columns={(["about", "to", "time", "result"] as const).map((column) => t(`channels.${column}`))}
    >
      {({ id, kind, resolved, to, createdAt, status, tries, problem, dueAt }) => (
        <tr key={id}>
          <td>
            {isAlertKind(kind)
              ? t(`alerts.leads.${resolved ? "resolved" : "info"}`, { headline: t(`alerts.kinds.${kind}`) })
              : t(`notices.${kind}.title`)}
          </td>
          <td>{to}</td>
          <td className="text-dim">
            <Ago time={createdAt} />
          </td>
          <td className="min-w-64 whitespace-normal">
            <Badge tone={TONES[status]}>{t(`channels.statuses.${status}`)}</Badge>{" "}
            {problem && (
              <span className="text-xs">
                <ProblemText problem={problem} />{" "}
                {t.rich("channels.tries", { tries, status, next: () => <Moment time={dueAt} /> })}
              </span>
            )}
          </td>
          <td className="w-0">
            {problem && (
              <ActionButton small operation="redeliver" input={id}>
                {t("common.tryAgain")}
              </ActionButton>
            )}
          </td>
        </tr>
      )}
    </ListCard>
  );
}

export function ChannelsScreen(): ReactNode {
  const t = useTranslations("channels");
  const format = useFormatter();
  const denial = useDenial("manageTeam");
  const query = useRead("listChannels", denial ? undefined : null, { refetchInterval: 10_000 });
  const accountNames = useAccountNames();
  return (
    <>
      <SectionHeader page="channels">
        <DialogButton variant="primary" icon={Plus} blocked={denial} name="add" dialog={<ChannelDialog />}>
          {t("add")}
        </DialogButton>
      </SectionHeader>
      <ListCard
        title={t("title")}
        {...{ query, denial }}
        empty={t("empty")}
        columns={[t("name"), t("kind"), t("to"), t("topic"), t("limitedTo")]}
      >
        {({ id, name, kind, shownTarget, topics, accountIds, tags, problem }) => (
          <tr key={id}>
            <td>{name}</td>
            <td>{t(`kinds.${kind}`)}</td>
            <td>
              {shownTarget}
              {problem && (
                <p className="min-w-48 text-xs whitespace-normal text-bad">
                  <ProblemText problem={problem} />
                </p>
              )}
            </td>
            <td className="min-w-48 whitespace-normal text-dim">
              {format.list(
                topics.map((topic) => t(`topics.${topic}`)),
                { style: "narrow" },
              )}
            </td>
            <td className="text-dim">
              {[
                ...accountNames(accountIds),
                ...tags.map(({ key, value }) => (value === undefined ? key : `${key}=${value}`)),
              ].join(", ")}
            </td>
            <td className="w-0 space-x-2">
              <ActionButton small operation="testChannel" input={id}>
                {t("test")}
              </ActionButton>
              <ConfirmButton
                title={name}
                submit={t("remove")}
                help={t("removeHelp")}
                operation="removeChannel"
                input={id}
              />
            </td>
          </tr>
        )}
      </ListCard>
      <Deliveries denial={denial} />
    </>
  );
}
