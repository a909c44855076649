"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { Boxes, Plus, SearchX } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useBlueprintTitle } from "@/components/data/use-blueprint";
import { useDebounced } from "@/components/data/use-debounced";
import { useRead } from "@/components/data/use-read";
import { usePage, useSearchParam } from "@/components/data/use-search-param";
import { PriceTotal } from "@/components/price/price-card";
import { SandboxBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Empty, Skeleton } from "@/components/ui/empty";
import { Ago } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { ProblemNotice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Pager, Table } from "@/components/ui/table";
import type { DeploymentSummary } from "@/lib/provisioning/store/summaries";
import { pollInterval } from "./polling";
import { StatusBadges } from "./status-badge";

const COLUMNS = ["name", "status", "blueprint", "account", "region", "price", "owner", "updated"] as const;

function Row({ deployment }: { deployment: DeploymentSummary }): ReactNode {
  const { id, name, blueprintId, account, region, price, owner, updatedAt } = deployment;

  return (
    <tr>
      <td>
        <Link href={`/deployments/${id}`} className="link">
          {name}
        </Link>
      </td>
      <td>
        <StatusBadges deployment={deployment} />
      </td>
      <td>{useBlueprintTitle(blueprintId)}</td>
      <td>{account.sandbox ? <SandboxBadge /> : account.name}</td>
      <td>{region}</td>
      <td>{price && <PriceTotal price={price} per="month" />}</td>
      <td>{owner}</td>
      <td className="text-dim">
        <Ago time={updatedAt} />
      </td>
    </tr>
  );
}

export function DeploymentsScreen(): ReactNode {
  const t = useTranslations("deployments");
  const [search = "", setSearch] = useSearchParam("search", "replaceState");
  const [page, setPage] = usePage();
  const { data, error } = useRead(
    "deployments",
    { search: useDebounced(search), page },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => pollInterval(state.data?.items ?? []),
    },
  );
  const none = data?.pageCount === 0;
  const create = (
    <ButtonLink href="/new" variant="primary" icon={Plus} needs="deploy">
      {t("new")}
    </ButtonLink>
  );

  return (
    <>
      <PageHeader title={t("title")}>{!(none && !search) && create}</PageHeader>
      <input
        type="search"
        maxLength={200}
        aria-label={t("search")}
        placeholder={t("search")}
        defaultValue={search}
        className="control max-w-xs"
        onChange={(event) => {
          setPage(1);
          setSearch(event.target.value);
        }}
      />
      <ProblemNotice error={error} />
      {!data && !error && <Skeleton rows={5} />}

      {none && search && <Empty framed icon={SearchX} title={t("noMatch", { search })} />}
      {none && !search && (
        <Empty framed icon={Boxes} title={t("empty")} text={t("emptyHelp")}>
          {create}
        </Empty>
      )}
      {data && !none && (
        <Table framed label={t("title")} columns={COLUMNS.map((column) => t(`columns.${column}`))}>
          {data.items.map((deployment) => (
            <Row key={deployment.id} deployment={deployment} />
          ))}
        </Table>
      )}

      {data && <Pager page={page} pageCount={data.pageCount} onChange={setPage} />}
    </>
  );
}
