export type Cell = string | number | null | undefined;

/** Text that a spreadsheet would run as a formula is marked as text. The BOM makes Excel read UTF-8. */
export async function toCsv(rows: Cell[][]): Promise<string> {
  const { stringify } = await import("csv-stringify/browser/esm/sync");
  return stringify(rows, {
    bom: true,
    escape_formulas: true,
    record_delimiter: "windows",
    quoted_match: /[\r\n]/,
  });
}

/** As a number, a refund keeps its minus sign instead of being marked as text. */
export function numberCell(value: string | number | null): Cell {
  return value === null ? null : Number(value);
}
