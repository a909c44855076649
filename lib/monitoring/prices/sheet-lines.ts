import eol from "eol";
import { difference, minBy } from "es-toolkit";
import Papa from "papaparse";
import { invalid } from "@/lib/platform/errors";
import { foldText } from "@/lib/platform/typing";

const MAX_ROWS = 5000;
const MAX_TITLE_LINES = 50;
const DELIMITERS = [",", ";", "\t", "|"];
const NEEDED_COLUMNS = ["item", "price", "currency"];
const COLUMN_WORDS = new Map([
  ["type", "item"],
  ["instancetype", "item"],
  ["amount", "price"],
  ["hourly", "price"],
]);

export interface SheetLine {
  /** The row starts at this line of the file. */
  line: number;
  cells: string[];
  /** A quote is not closed, or a cell stands beyond the header's last. */
  broken: boolean;
}

interface Header {
  index: number;
  delimiter: string;
  columns: string[];
}

/** Normalises a heading or a choice, so that `On demand` and `on-demand` are the same. */
export function word(typed: string): string {
  return foldText(typed)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

/** The header is the first line that names the columns, so a title or Excel's `sep=;` may stand above it. */
function headerIn(lines: string[]): Header {
  const candidates = lines.slice(0, MAX_TITLE_LINES).flatMap((line, index) =>
    DELIMITERS.map((delimiter) => {
      const [cells = []] = Papa.parse<string[]>(line, { delimiter }).data;
      const columns = cells.map(word).map((name) => COLUMN_WORDS.get(name) ?? name);
      return { index, delimiter, columns, lacking: difference(NEEDED_COLUMNS, columns) };
    }),
  );
  const header = minBy(candidates, ({ lacking }) => lacking.length);
  if (header?.lacking.length === 0) return header;
  const columns = (header?.lacking ?? NEEDED_COLUMNS).join(", ");
  throw invalid([{ path: "csv", code: "columnsMissing", params: { columns } }]);
}

/** Gives a price sheet's columns, and the rows below them that are not empty. */
export function sheetLines(csv: string): { columns: string[]; rows: SheetLine[] } {
  const lines = eol.split(csv);
  const { index, delimiter, columns } = headerIn(lines);
  const rows: SheetLine[] = [];
  let line = index + 2;
  Papa.parse<string[]>(lines.slice(index + 1).join("\n"), {
    delimiter,
    newline: "\n",
    step({ data: cells, errors }) {
      const width = cells.findLastIndex((cell) => cell.trim()) + 1;
      if (width > 0) rows.push({ line, cells, broken: errors.length > 0 || width > columns.length });
      if (rows.length > MAX_ROWS)
        throw invalid([{ path: "csv", code: "maxItems", params: { limit: MAX_ROWS } }]);
      // A quoted cell can hold line ends.
      line += cells.join().split("\n").length;
    },
  });
  return { columns, rows };
}
