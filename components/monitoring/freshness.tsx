import { keepPreviousData, useQueryClient } from "@tanstack/react-query";
import { compact, groupBy } from "es-toolkit";
import { RefreshCw } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { useRead } from "@/components/data/use-read";
import { Ago } from "@/components/ui/figures";
import { Notice, ProblemText } from "@/components/ui/notice";
import type { CollectionKind } from "@/lib/monitoring/collection/collection-pass";
import { found } from "@/lib/platform/errors";

export const LIVE = { refetchInterval: 5000, placeholderData: keepPreviousData };

/** The age of the page's data and what keeps it from being newer. When new data has come, the page reads again. */
export function DataAge({ kinds, accountId }: { kinds: CollectionKind[]; accountId?: string }): ReactNode {
  const t = useTranslations("freshness");
  const client = useQueryClient();
  const { data } = useRead("listFreshness", null, LIVE);
  const seen = useRef(data);
  useEffect(() => {
    if (seen.current && seen.current !== data)
      void client.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "listFreshness" });
    seen.current = data;
  }, [client, data]);

  const own = (data ?? []).filter(
    (one) => kinds.includes(one.kind) && (!accountId || one.accountId === accountId),
  );
  const [oldest] = compact(
    own.filter(({ problem }) => !problem).map(({ succeededAt }) => succeededAt),
  ).sort();
  const failures = Object.values(
    groupBy(
      own.filter(({ problem }) => problem),
      ({ accountId, problem }) => `${accountId} ${problem?.params?.code}`,
    ),
  );
  return (
    <>
      <div className="flex flex-wrap items-center justify-end gap-2 text-xs text-dim">
        <span>
          {oldest
            ? t.rich("collected", { ago: () => <Ago time={oldest} /> })
            : data && failures.length === 0 && t("never")}
        </span>
        <ActionButton small icon={RefreshCw} needs="deploy" operation="collectNow" input={undefined}>
          {t("refresh")}
        </ActionButton>
      </div>
      {failures.map((alike) => {
        const { accountId, account, kind, problem, succeededAt } = found(alike[0]);
        return (
          <Notice
            key={accountId + kind}
            tone="warn"
            title={t("failing", { account, kinds: alike.map(({ kind }) => t(`kinds.${kind}`)).join(", ") })}
          >
            <p>{problem && <ProblemText problem={problem} />}</p>
            <p>
              {succeededAt ? t.rich("shown", { ago: () => <Ago time={succeededAt} /> }) : t("nothingShown")}
            </p>
          </Notice>
        );
      })}
    </>
  );
}
