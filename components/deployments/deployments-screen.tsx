"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { pick } from "es-toolkit";
import { Boxes, ListFilter, Plus, SearchX } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useBlueprintTitle } from "@/components/data/use-blueprint";
import { useDebounced } from "@/components/data/use-debounced";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { PriceTotal } from "@/components/price/price-card";
import { SectionHeader } from "@/components/shell/section-header";
import { SandboxBadge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Empty, Skeleton } from "@/components/ui/empty";
import { Ago, Due } from "@/components/ui/figures";
import { useFilterText } from "@/components/ui/filters";
import { Link } from "@/components/ui/link";
import { ProblemNotice } from "@/components/ui/notice";
import { CursorPager } from "@/components/ui/pager";
import { useSelection } from "@/components/ui/selection";
import { Table } from "@/components/ui/table";
import { mayHaveResources } from "@/lib/provisioning/core/deployment-status";
import { includes } from "@/lib/provisioning/core/relation";
import type { DeploymentSummary } from "@/lib/provisioning/store/summaries";
import { BulkActions } from "./bulk-actions";
import { FILTERS, ListFilters } from "./list-filters";
import { pollInterval } from "./polling";
import { StatusBadges } from "./status-badge";

const PAGE_SIZE = 25;
const COLUMNS = ["name", "status", "account", "region", "price", "expiry", "owner", "updated"] as const;

function Row({ deployment, box }: { deployment: DeploymentSummary; box: ReactNode }): ReactNode {
  const { id, name, blueprintId, account, region, price, owner, updatedAt, expiresAt } = deployment;
  return (
    <tr>
      <td className="w-0">{box}</td>
      <td>
        <Link href={`/deployments/${id}`} className="link">
          {name}
        </Link>
        <span className="block text-xs text-dim">{useBlueprintTitle(blueprintId)}</span>
      </td>
      <td>
        <StatusBadges deployment={deployment} />
      </td>
      <td>{account.sandbox ? <SandboxBadge /> : account.name}</td>
      <td>{region}</td>
      <td>{price && <PriceTotal price={price} per="month" />}</td>
      <td>
        {expiresAt && mayHaveResources(deployment.status) ? (
          <Due time={expiresAt} />
        ) : (
          <span className="text-dim">–</span>
        )}
      </td>
      <td>{owner}</td>
      <td className="text-dim">
        <Ago time={updatedAt} />
      </td>
    </tr>
  );
}

export function DeploymentsScreen(): ReactNode {
  const t = useTranslations("deployments");
  const [filters, setFilters] = useFilters();
  const { search = "" } = filters;
  const filtered = FILTERS.some((name) => filters[name]);
  const [showsFilters, setShowsFilters] = useState(filtered || Boolean(filters.sort));
  const searchBox = useFilterText("search");
  // The address can hold anything, and the server says what is wrong with it.
  const asked: object = useDebounced({
    ...pick(filters, ["search", "sort", "cursor", ...FILTERS]),
    descending: filters.order === "desc",
  });
  const { data, error } = useRead(
    "listDeployments",
    { ...asked, limit: PAGE_SIZE },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => pollInterval(state.data?.data ?? []),
    },
  );
  const items = data?.data ?? [];
  const none = data && items.length === 0 && !filters.cursor;
  const narrowed = Boolean(search) || filtered;
  const selection = useSelection(
    items.filter(({ relation }) => includes(relation, "edit")).map(({ id }) => id),
  );
  const create = (
    <ButtonLink href="/new" variant="primary" icon={Plus} needs="deploy">
      {t("new")}
    </ButtonLink>
  );

  return (
    <>
      <SectionHeader page="deployments">{!(none && !narrowed) && create}</SectionHeader>
      <div className="flex gap-2">
        <input
          type="search"
          maxLength={200}
          aria-label={t("search")}
          placeholder={t("search")}
          className="control max-w-xs"
          {...searchBox}
          onChange={(event) => searchBox.onChange(event.target.value)}
        />
        <Button icon={ListFilter} aria-expanded={showsFilters} onClick={() => setShowsFilters(!showsFilters)}>
          {t("filter")}
        </Button>
        {filtered && (
          <Button
            variant="quiet"
            onClick={() => {
              setFilters(Object.fromEntries([...FILTERS, "cursor"].map((name) => [name, undefined])));
              setShowsFilters(false);
            }}
          >
            {t("clear")}
          </Button>
        )}
      </div>
      {showsFilters && <ListFilters {...{ filters, error }} />}
      <BulkActions selection={selection} items={items} />
      <ProblemNotice error={error} />
      {!data && !error && <Skeleton rows={5} />}

      {none && narrowed && (
        <Empty framed icon={SearchX} title={filtered ? t("noneFiltered") : t("noMatch", { search })} />
      )}
      {none && !narrowed && (
        <Empty framed icon={Boxes} title={t("empty")} text={t("emptyHelp")}>
          {create}
        </Empty>
      )}
      {data && !none && (
        <Table
          framed
          label={t("title")}
          columns={[selection.allBox, ...COLUMNS.map((column) => t(`columns.${column}`))]}
        >
          {items.map((deployment) => (
            <Row
              key={deployment.id}
              deployment={deployment}
              box={selection.box(deployment.id, deployment.name)}
            />
          ))}
        </Table>
      )}

      <CursorPager nextCursor={data?.nextCursor} />
    </>
  );
}
