import clsx from "clsx";
import { isValidElement, type PropsWithChildren, type ReactNode, useState } from "react";
import { useDialog } from "@/components/data/use-search-param";
import { Pager } from "./pager";

interface TableProps {
  label: string;
  columns: ReactNode[];
  /** It stands by itself, not inside a card. */
  framed?: boolean;
}

export function Table({ label, columns, framed, children }: PropsWithChildren<TableProps>): ReactNode {
  const look = clsx("relative overflow-x-auto -outline-offset-2", framed && "panel");
  return (
    <div tabIndex={0} role="group" aria-label={label} className={look}>
      <table
        aria-label={label}
        className="w-full text-left whitespace-nowrap [&_td]:h-11 [&_td]:border-t [&_td]:px-4 [&_td]:py-1"
      >
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index} scope="col" className="caption h-9 px-4">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export const ROWS_PER_PAGE = 10;

/** A row's dialog is named by the row's key, alone or after a verb and a colon. */
function holdsDialog(row: ReactNode, dialog: string): boolean {
  return isValidElement(row) && (dialog === row.key || dialog.endsWith(`:${row.key}`));
}

/** For rows that are all at hand. It turns to the page of the row whose dialog is open. */
export function PagedTable<Row>({
  rows,
  empty,
  children,
  ...table
}: TableProps & {
  rows: Row[];
  empty?: string;
  children(row: Row, position: number): ReactNode;
}): ReactNode {
  const [asked, setPage] = useState(1);
  const dialog = useDialog();
  const open = dialog ? rows.findIndex((row, position) => holdsDialog(children(row, position), dialog)) : -1;
  const pageCount = Math.ceil(rows.length / ROWS_PER_PAGE);
  const page = open < 0 ? Math.min(asked, pageCount) : Math.floor(open / ROWS_PER_PAGE) + 1;
  if (open >= 0 && page !== asked) setPage(page);
  if (rows.length === 0) return <p className="p-4 text-dim">{empty}</p>;
  return (
    <>
      <Table {...table}>{rows.slice((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE).map(children)}</Table>
      <div className="border-t p-2 empty:hidden">
        <Pager {...{ page, pageCount }} onChange={setPage} />
      </div>
    </>
  );
}

export function Facts({ rows }: { rows: [label: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-6 gap-y-1">
      {rows.map(([label, value]) => (
        <div key={label} className="contents">
          <dt className="text-dim">{label}</dt>
          <dd className="wrap-anywhere">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
