"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { Import, KeyRound, Radar, SearchX } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { call } from "@/components/data/call";
import { useAction } from "@/components/data/use-action";
import { closeDialog, useFilters } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { SectionHeader } from "@/components/shell/section-header";
import { SandboxBadge } from "@/components/ui/badge";
import { DialogButton, FormDialog } from "@/components/ui/dialog";
import { Empty, Skeleton } from "@/components/ui/empty";
import { Ago } from "@/components/ui/figures";
import { FilterSelect } from "@/components/ui/filters";
import { TextField } from "@/components/ui/labelled";
import { Notice, ProblemNotice, ProblemText } from "@/components/ui/notice";
import { useSelection } from "@/components/ui/selection";
import { Table } from "@/components/ui/table";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import type { Discovery, ScanView } from "@/lib/monitoring/discovery/discoveries";
import { everyPage } from "@/lib/platform/every-page";
import { DiscoveryRow } from "./discovery-row";

const VIEWS = ["all", "unmanaged", "unused"] as const;
const COLUMNS = ["resource", "region", "size", "cost", "management"] as const;

function isAtWork({ import: progress }: Discovery): boolean {
  return progress?.state === "waiting" || progress?.state === "working";
}

/** The page counts and filters all that was found, so it reads every page of it. */
async function lastScanOf(accountId: string): Promise<{ scan: ScanView | null; items: Discovery[] }> {
  const items: Discovery[] = [];
  let scan = null;
  const pages = everyPage((cursor) => call("listDiscoveries", { accountId, cursor, maxAge: null, wait: 0 }));
  for await (const page of pages) {
    items.push(...page.data);
    scan = page.scan;
  }
  return { scan, items };
}

function ImportDialog({
  accountId,
  items,
  onDone,
}: {
  accountId: string;
  items: Discovery[];
  onDone(): void;
}): ReactNode {
  const t = useTranslations();
  const action = useAction("importDiscoveries", onDone);
  const { values, field } = useTyped({ expiresInDays: "" }, action);
  const shared = items.filter(({ managedBy }) => managedBy);
  const title = t("discovery.import", { count: items.length });
  return (
    <FormDialog
      {...{ title, action }}
      submit={title}
      input={{
        accountId,
        resourceIds: items.map(({ id }) => id),
        expiresInDays: values.expiresInDays.trim() || undefined,
      }}
    >
      <p>{t("discovery.importHelp")}</p>
      {shared.length > 0 && (
        <Notice tone="warn" title={t("discovery.twoManagers")}>
          {shared.map(({ name, managedBy }) => `${name} (${managedBy})`).join(", ")}
        </Notice>
      )}
      <TextField
        label={t("wizard.expiresInDays")}
        help={t("wizard.expiryHelp")}
        optional
        inputMode="numeric"
        {...field("expiresInDays")}
      />
    </FormDialog>
  );
}

export function DiscoveryScreen({ accounts }: { accounts: AccountView[] }): ReactNode {
  const t = useTranslations("discovery");
  const [filters] = useFilters();
  const account = accounts.find(({ id }) => id === filters.account) ?? accounts[0];
  const { data, error } = useQuery({
    queryKey: ["listDiscoveries", account?.id],
    queryFn: account ? () => lastScanOf(account.id) : skipToken,
    refetchInterval: ({ state }) =>
      state.data?.scan?.finished === false || state.data?.items.some(isAtWork) ? 1000 : false,
  });
  const { scan, items = [] } = data ?? {};
  const shown = items.filter(({ managed, unused }) =>
    filters.view === "unmanaged" ? !managed : filters.view !== "unused" || unused,
  );
  const selection = useSelection(
    shown.filter((item) => item.blueprintId && !item.managed && !isAtWork(item)).map(({ id }) => id),
  );
  const scanning = scan?.finished === false;
  if (!account)
    return (
      <>
        <SectionHeader page="discover" />
        <Empty framed icon={KeyRound} title={t("noAccount")} />
      </>
    );
  const scanButton = (
    <ActionButton
      operation="startScan"
      input={account.id}
      icon={Radar}
      variant={scan ? undefined : "primary"}
      busy={scanning}
    >
      {t(scan ? "scanAgain" : "scan")}
    </ActionButton>
  );
  return (
    <>
      <SectionHeader page="discover" />
      <div className="flex flex-wrap items-end gap-3">
        <FilterSelect
          name="account"
          label={t("account")}
          value={account.id}
          options={accounts.map(({ id, name }) => [id, name])}
        />
        <FilterSelect
          name="view"
          label={t("show")}
          value={filters.view ?? "all"}
          options={VIEWS.map((view) => [view, t(`views.${view}`)])}
        />
        {scan && (
          <div className="ml-auto flex flex-wrap gap-2 pb-1.5">
            {scanButton}
            <DialogButton
              variant="primary"
              icon={Import}
              needs="operate"
              blocked={selection.ids.length > 0 ? undefined : t("tickFirst")}
              name="import"
              dialog={
                <ImportDialog
                  accountId={account.id}
                  items={items.filter(({ id }) => selection.ids.includes(id))}
                  onDone={() => (selection.clear(), closeDialog())}
                />
              }
            >
              {t("import", { count: selection.ids.length })}
            </DialogButton>
          </div>
        )}
      </div>
      <ProblemNotice error={error} />
      {!data && !error && <Skeleton rows={5} />}
      {data && !scan && (
        <Empty framed icon={Radar} title={t("empty")} text={t("emptyHelp")}>
          {scanButton}
        </Empty>
      )}
      {scan && (
        <p role="status" className="flex flex-wrap items-center gap-2 text-dim">
          {scanning ? (
            <>
              <progress
                aria-label={t("scan")}
                className="h-1.5"
                value={scan.regionsDone}
                max={scan.regions || 1}
              />
              {t("progress", { regions: scan.regions, regionsDone: scan.regionsDone })}
            </>
          ) : (
            <>
              {t("summary", {
                count: items.length,
                unmanaged: items.filter(({ managed }) => !managed).length,
                regions: scan.regions,
              })}{" "}
              <Ago time={scan.startedAt} />
            </>
          )}
          {account.sandbox && <SandboxBadge />}
        </p>
      )}
      {scan && scan.gaps.length > 0 && (
        <Notice tone="warn" title={t("gaps")}>
          <ul>
            {scan.gaps.map(({ region, problem }, index) => (
              <li key={index}>
                {region}: <ProblemText problem={problem} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {shown.length > 0 && (
        <Table
          framed
          label={t("title")}
          columns={[selection.allBox, ...COLUMNS.map((column) => t(`columns.${column}`))]}
        >
          {shown.map((item) => (
            <DiscoveryRow
              key={item.id}
              item={item}
              box={selection.box(item.id, `${item.name} (${item.region})`)}
            />
          ))}
        </Table>
      )}
      {scan?.finished && shown.length === 0 && <Empty framed icon={SearchX} title={t("nothing")} />}
    </>
  );
}
