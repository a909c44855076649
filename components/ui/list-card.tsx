import type { UseQueryResult } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Card } from "./card";
import { ProblemNotice } from "./notice";
import { PagedTable } from "./table";

/** A titled table of what a query returns. Denied, it stays and says why. */
export function ListCard<Row>({
  title,
  aside,
  denial,
  query,
  columns,
  empty,
  children,
}: {
  title: string;
  aside?: ReactNode;
  denial?: string;
  query: UseQueryResult<Row[]>;
  columns: string[];
  empty: string;
  children(row: Row): ReactNode;
}): ReactNode {
  const t = useTranslations("common");
  return (
    <Card flush {...{ title, aside }}>
      {query.error && (
        <div className="p-4">
          <ProblemNotice error={query.error} />
        </div>
      )}
      <PagedTable
        label={title}
        columns={[...columns, t("actions")]}
        rows={query.data ?? []}
        empty={denial ?? (query.data ? empty : query.error ? undefined : t("loading"))}
      >
        {children}
      </PagedTable>
    </Card>
  );
}
