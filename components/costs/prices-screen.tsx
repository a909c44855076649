"use client";

import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/actions/confirm-dialog";
import { FigureCard } from "@/components/charts/figure-card";
import { problemOf } from "@/components/data/call";
import type { Cell } from "@/components/data/csv";
import { textOfFile } from "@/components/data/file-text";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { closeDialog, useFilters } from "@/components/data/use-search-param";
import { SectionHeader } from "@/components/shell/section-header";
import { FilterBar, FilterSelect } from "@/components/ui/filters";
import { IssueList } from "@/components/ui/issue-list";
import { Dialog, DialogButton } from "@/components/ui/dialog";
import { Fetched } from "@/components/ui/fetched";
import { Ago, Money } from "@/components/ui/figures";
import { FileField } from "@/components/ui/file-field";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { PagedTable } from "@/components/ui/table";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import { MAX_INPUT_BYTES } from "@/lib/platform/sizes";
import { ExchangeRatesCard } from "./exchange-rates-card";

function UploadDialog({ accountId }: { accountId: string }): ReactNode {
  const t = useTranslations("prices");
  const action = useAction("replacePriceSheet", closeDialog);
  const upload = useMutation({
    mutationFn: async (file: File) =>
      action.mutateAsync({ accountId, csv: await textOfFile(file, MAX_INPUT_BYTES) }),
  });
  const faults = upload.error && problemOf(upload.error).issues;
  return (
    <Dialog title={t("upload")}>
      <FileField
        label={t("file")}
        help={t("uploadHelp")}
        accept=".csv,.tsv,.txt"
        onPick={(file) => upload.mutate(file)}
      />
      {faults ? (
        <Notice tone="bad" title={t("notUploaded")}>
          <IssueList
            inFile
            issues={faults.map((fault) => (fault.path === "csv" ? { ...fault, path: "" } : fault))}
          />
        </Notice>
      ) : (
        <ProblemNotice error={upload.error} />
      )}
    </Dialog>
  );
}

export function PricesScreen({ accounts }: { accounts: AccountView[] }): ReactNode {
  const t = useTranslations();
  const [{ account: asked }] = useFilters();
  const account = accounts.find(({ id }) => id === asked) ?? accounts[0];
  const query = useRead("listPrices", account?.id);
  const columns = (["item", "region", "billing", "price", "source"] as const).map((column) =>
    t(`prices.${column}`),
  );
  const sheet = (): Cell[][] => [
    ["item", "region", "billing", "price", "currency"],
    ...(query.data ?? [])
      .filter(({ source }) => source === "sheet")
      .map(({ item, region, billing, amount, currency }) => [
        item,
        region,
        billing,
        Number(amount),
        currency,
      ]),
  ];
  return (
    <>
      <SectionHeader page="prices" />
      {account && (
        <>
          <FilterBar>
            <FilterSelect
              name="account"
              label={t("prices.account")}
              value={account.id}
              options={accounts.map(({ id, name }) => [id, name])}
            />
          </FilterBar>
          <FigureCard
            title={t("prices.sheet")}
            fileName="prices"
            sandbox={account.sandbox}
            csv={sheet}
            aside={
              <>
                {query.data?.some(({ source }) => source === "sheet") && (
                  <ConfirmButton
                    title={t("prices.clear")}
                    submit={t("prices.clear")}
                    help={t("prices.clearHelp", { account: account.name })}
                    operation="clearPriceSheet"
                    input={account.id}
                    needs="manageBudgets"
                  />
                )}
                <DialogButton
                  small
                  icon={FileUp}
                  needs="manageBudgets"
                  name="upload"
                  dialog={<UploadDialog accountId={account.id} />}
                >
                  {t("prices.upload")}
                </DialogButton>
              </>
            }
          >
            <Fetched query={query}>
              {(rows) => (
                <PagedTable label={t("prices.sheet")} {...{ columns, rows }} empty={t("prices.empty")}>
                  {({ id, item, region, billing, amount, currency, source, at }) => (
                    <tr key={id}>
                      <td>{item}</td>
                      <td>{region || t("prices.everywhere")}</td>
                      <td>{t(`fleet.billings.${billing}`)}</td>
                      <td>
                        <Money
                          {...{ amount, currency }}
                          digits={4}
                          maxDigits={8}
                          per={billing === "subscription" ? "month" : "hour"}
                        />
                      </td>
                      <td>
                        {t(`price.sources.${source}`)}, <Ago time={at} />
                      </td>
                    </tr>
                  )}
                </PagedTable>
              )}
            </Fetched>
            <p className="border-t px-4 py-2 text-xs text-dim">
              {t("prices.sheetHelp")} {account.sandbox && t("prices.sandboxSheet")}
            </p>
          </FigureCard>
        </>
      )}
      <ExchangeRatesCard />
    </>
  );
}
