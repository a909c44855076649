"use client";

import { PiggyBank } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { LIVE } from "@/components/monitoring/freshness";
import { SectionHeader } from "@/components/shell/section-header";
import { SandboxBadge } from "@/components/ui/badge";
import { Empty } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { Ago } from "@/components/ui/figures";
import { FilterBar, FilterSelect } from "@/components/ui/filters";
import { Link } from "@/components/ui/link";
import { TableCard } from "@/components/ui/list-card";
import { Monthly, SavingName, SavingRow } from "./saving-row";

const LISTS = ["open", "dismissed", "taken"] as const;

function Offers({ dismissed }: { dismissed: boolean }): ReactNode {
  const t = useTranslations("savings");
  return (
    <Fetched query={useRead("listSavings", { dismissed }, LIVE)}>
      {(savings) =>
        savings.length === 0 ? (
          <Empty
            framed
            icon={PiggyBank}
            title={t(dismissed ? "noneDismissed" : "none")}
            text={t("noneHelp")}
          />
        ) : (
          <>
            <ul className="panel divide-y">
              {savings.map((saving) => (
                <SavingRow key={saving.savingId} saving={saving} />
              ))}
            </ul>
            <p className="text-xs text-dim">{t("overlap")}</p>
          </>
        )
      }
    </Fetched>
  );
}

function Taken(): ReactNode {
  const t = useTranslations("savings");
  return (
    <Fetched query={useRead("listTakenSavings", null, LIVE)}>
      {(rows) => (
        <>
          <TableCard
            title={t("lists.taken")}
            rows={rows}
            empty={t("noneTaken")}
            columns={[t("what"), t("where"), t("when"), t("offered"), t("realised")]}
          >
            {({ savingId, kind, runId, takenAt, offered, realised, currency, sandbox, ...named }) => (
              <tr key={savingId}>
                <td>
                  {runId ? (
                    <Link className="link" href={`/runs/${runId}`}>
                      {t(`kinds.${kind}`)}
                    </Link>
                  ) : (
                    t(`kinds.${kind}`)
                  )}
                </td>
                <td>
                  <SavingName {...named} /> {sandbox && <SandboxBadge />}
                </td>
                <td className="text-dim">
                  <Ago time={takenAt} />
                </td>
                <td>
                  <Monthly amount={offered} currency={currency} />
                </td>
                <td>
                  {realised && <Monthly amount={realised.monthly} currency={currency} />}{" "}
                  <span className="text-dim">{t("byBills", { days: realised?.days ?? 0 })}</span>
                </td>
              </tr>
            )}
          </TableCard>
          <p className="text-xs text-dim">{t("method")}</p>
        </>
      )}
    </Fetched>
  );
}

export function SavingsScreen(): ReactNode {
  const t = useTranslations("savings");
  const [{ show = "open" }] = useFilters();
  return (
    <>
      <SectionHeader page="savings" />
      <FilterBar>
        <FilterSelect
          name="show"
          label={t("show")}
          value={show}
          options={LISTS.map((list) => [list, t(`lists.${list}`)])}
        />
      </FilterBar>
      {show === "taken" ? <Taken /> : <Offers dismissed={show === "dismissed"} />}
    </>
  );
}
