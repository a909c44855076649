"use client";

import { Pencil, PiggyBank, Plus, Trash2 } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmDialog } from "@/components/actions/confirm-dialog";
import { useRead } from "@/components/data/use-read";
import { openDialog, useFilters } from "@/components/data/use-search-param";
import { DataAge } from "@/components/monitoring/freshness";
import { SectionHeader } from "@/components/shell/section-header";
import { Badge, SandboxBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { Money } from "@/components/ui/figures";
import { MenuItem, RowMenu } from "@/components/ui/menu";
import { Table } from "@/components/ui/table";
import { BudgetBar } from "./budget-bar";
import { BudgetDialog } from "./budget-dialog";
import { EnforcedNotice } from "./enforced-notice";
import { WithoutRate } from "./rates-note";

export function BudgetsScreen(): ReactNode {
  const t = useTranslations("budgets");
  const [{ dialog, deployment, costCentre }, setFilters] = useFilters();
  const query = useRead("listBudgets", null);
  const editing = query.data?.find(({ id }) => id === dialog);
  return (
    <>
      <SectionHeader page="budgets">
        <Button
          variant="primary"
          icon={Plus}
          needs="manageBudgets"
          onClick={() => setFilters({ dialog: "add" })}
        >
          {t("add")}
        </Button>
      </SectionHeader>
      <DataAge kinds={["bills"]} />
      {query.data?.map((budget) => budget.enforced && <EnforcedNotice key={budget.id} budget={budget} />)}
      <Fetched query={query}>
        {(budgets) =>
          budgets.length === 0 ? (
            <Empty framed icon={PiggyBank} title={t("empty")} text={t("emptyHelp")} />
          ) : (
            <Table
              framed
              label={t("title")}
              columns={[
                t("scope"),
                t("period"),
                t("amount"),
                t("billed"),
                t("spent"),
                t("forecast"),
                t("use"),
                t("actions"),
              ]}
            >
              {budgets.map(
                ({
                  id,
                  name,
                  firstDay,
                  lastDay,
                  blocks,
                  converted,
                  withoutRate,
                  sandbox,
                  currency,
                  amount: limit,
                  enforced,
                  ended,
                  outlook: { billed, spent, forecast },
                }) => (
                  <tr key={id}>
                    <td>
                      {name || t("team")} {sandbox && <SandboxBadge />}{" "}
                      {blocks && (
                        <Badge tone={enforced ? "bad" : "neutral"}>
                          {t(ended ? "ended" : enforced ? "usedUp" : "blocking")}
                        </Badge>
                      )}{" "}
                      {converted && <Badge>{t("allCurrencies")}</Badge>}
                      <p className="text-xs whitespace-normal">
                        <WithoutRate currencies={withoutRate} />
                      </p>
                    </td>
                    <td>{firstDay ? `${firstDay} – ${lastDay}` : t("eachMonth")}</td>
                    {[limit, billed, spent, forecast].map((amount, index) => (
                      <td key={index}>
                        <Money {...{ amount, currency }} />
                      </td>
                    ))}
                    <td>
                      <BudgetBar {...{ spent, forecast, currency }} budget={limit} />
                    </td>
                    <td>
                      <RowMenu label={t("actionsFor", { name: name || t("team") })}>
                        <MenuItem
                          icon={Pencil}
                          needs="manageBudgets"
                          onSelect={() => setFilters({ dialog: id })}
                        >
                          {t("edit")}
                        </MenuItem>
                        <MenuItem
                          icon={Trash2}
                          needs="manageBudgets"
                          onSelect={() => openDialog(`remove:${id}`)}
                        >
                          {t("remove")}
                        </MenuItem>
                      </RowMenu>
                      {dialog === `remove:${id}` && (
                        <ConfirmDialog
                          title={t("removeNamed", { name: name || t("team") })}
                          submit={t("remove")}
                          help={t("removeHelp", { blocks: String(blocks) })}
                          operation="removeBudget"
                          input={id}
                        />
                      )}
                    </td>
                  </tr>
                ),
              )}
            </Table>
          )
        }
      </Fetched>
      {query.data?.[0] && <p className="text-xs text-dim">{t("spentHelp")}</p>}
      {(dialog === "add" || editing) && (
        <BudgetDialog
          budget={editing}
          about={{ deploymentId: deployment, costCentreId: costCentre }}
          onClose={() => setFilters({ dialog: undefined, deployment: undefined, costCentre: undefined })}
        />
      )}
    </>
  );
}
