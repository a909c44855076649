"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import { useMessages, useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { useDebounced } from "@/components/data/use-debounced";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { DataAge } from "@/components/monitoring/freshness";
import { SectionHeader } from "@/components/shell/section-header";
import { Card } from "@/components/ui/card";
import { Empty, Skeleton } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { FilterSelect, FilterText } from "@/components/ui/filters";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import type { CloudId } from "@/lib/clouds/registry";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import { whereAmong, WhereFields } from "@/components/spot/where-fields";

const AdviceView = dynamic(async () => (await import("./advice-view")).AdviceView, {
  loading: () => <Skeleton rows={5} />,
});

const FollowingCard = dynamic(async () => (await import("./following-card")).FollowingCard);

const NEEDS = ["cpu", "memory", "gpu", "nodes", "tolerance"] as const;
const OWN = ["ownTypes", "ownZones", "ownBase"] as const;

export function AdvisorScreen({
  accounts,
  advisable,
}: {
  accounts: AccountView[];
  advisable: { id: string; cloud: CloudId }[];
}): ReactNode {
  const t = useTranslations("advisor");
  const { blueprints } = useMessages();
  const [filters] = useFilters();
  const known = useRead("getMarket", { days: 1 });
  const where = whereAmong(accounts, filters, known.data?.place);
  const cloud = accounts.find(({ id }) => id === where?.accountId)?.cloud;
  const blueprintIds = advisable.filter((one) => one.cloud === cloud).map(({ id }) => id);
  const blueprintId = [filters.blueprintId, "ack-node-pool", ...blueprintIds].find(
    (id) => id && blueprintIds.includes(id),
  );
  const wanted = known.isPending ? null : { ...filters, ...where, blueprintId };
  const request = useDebounced(wanted, 400);
  const query = useRead("getAdvice", request ?? undefined, { placeholderData: keepPreviousData });
  const { data: deployment } = useRead("getDeployment", filters.deploymentId);
  const { asked, parents, queues = [], ownHistory } = query.data ?? {};

  const field = (name: (typeof NEEDS | typeof OWN)[number], placeholder?: number): ReactNode => (
    <FilterText
      key={name}
      label={t(`fields.${name}`)}
      help={name === "tolerance" ? t("toleranceHelp") : undefined}
      placeholder={placeholder?.toString()}
      name={name}
      error={query.error}
    />
  );

  return (
    <>
      <SectionHeader page="advisor" />
      <div className="grid items-start gap-5 lg:grid-cols-[21rem_minmax(0,1fr)]">
        <div className="min-w-0 space-y-5">
          <Card title={t("need")}>
            {filters.deploymentId ? (
              <p>
                {t.rich("forDeployment", {
                  name: () => (
                    <Link className="link" href={`/deployments/${deployment?.id}?tab=nodes`}>
                      {deployment?.name ?? "…"}
                    </Link>
                  ),
                })}
              </p>
            ) : (
              where && (
                <WhereFields {...{ accounts, where }}>
                  <FilterSelect
                    name="blueprintId"
                    label={t("blueprint")}
                    value={blueprintId}
                    options={blueprintIds.map((id) => [id, blueprints[id]?.title ?? id])}
                  />
                  {parents && parents.length > 0 && (
                    <FilterSelect
                      name="parent"
                      label={t("cluster")}
                      value={asked?.parent}
                      options={parents.map(({ value, label }) => [value, label ?? value])}
                    />
                  )}
                </WhereFields>
              )
            )}
            {queues.length > 1 && (
              <FilterSelect
                name="queue"
                label={t("queue")}
                any={t("usualQueue")}
                options={queues.map((name) => [name, name])}
              />
            )}
            <div className="grid grid-cols-2 gap-x-3 gap-y-1 [&>:last-child]:col-span-2">
              {(ownHistory ? NEEDS.slice(-2) : NEEDS).map((name) => field(name, asked?.[name]))}
            </div>
          </Card>
          {!ownHistory && (
            <Card title={t("own")}>
              <p className="text-xs text-dim">{t(filters.deploymentId ? "ownDeployed" : "ownHelp")}</p>
              {OWN.map((name) => field(name))}
            </Card>
          )}
        </div>
        <div className="min-w-0 space-y-5" aria-busy={query.isFetching}>
          {deployment?.status === "ready" && query.data?.followable && (
            <FollowingCard deployment={deployment} />
          )}
          <DataAge kinds={["market"]} accountId={asked?.accountId} />
          <Fetched query={query}>
            {(advice) => (
              <>
                {!advice.fits && <Notice tone="warn">{t("nothingFits")}</Notice>}
                {advice.unwatched.length > 0 && (
                  <Notice
                    tone="accent"
                    action={
                      <ActionButton
                        small
                        needs="deploy"
                        operation="watchTypes"
                        input={{ ...advice.asked, instanceTypes: advice.unwatched, watch: true }}
                      >
                        {t("collect")}
                      </ActionButton>
                    }
                  >
                    {t("unwatched", { types: advice.unwatched.join(", ") })}
                  </Notice>
                )}
                {advice.fits && advice.rows.length === 0 && (
                  <Empty icon={Lightbulb} title={t("empty")} text={t("emptyHelp")} />
                )}
                <AdviceView
                  advice={advice}
                  outdated={query.isPlaceholderData || JSON.stringify(request) !== JSON.stringify(wanted)}
                />
              </>
            )}
          </Fetched>
        </div>
      </div>
    </>
  );
}
