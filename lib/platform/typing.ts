import eol from "eol";
import stripBom from "strip-bom";

/** Removes the BOM and CRLF that a Windows editor adds, which a shell would read as part of a word. */
export function unixText(text: string): string {
  return eol.lf(stripBom(text));
}

/** Folds what a Chinese input method makes of ASCII: full-width forms and the ideographic full stop. */
export function foldText(typed: string): string {
  return typed.normalize("NFKC").replaceAll("。", ".").trim();
}

/** Matches digits in groups of three, and an optional fraction after a different mark. */
const GROUPED = /^(-?[1-9]\d{0,2}([,. '’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;

/**
 * Drops the marks between thousands, and reads a decimal comma as a point.
 * `1,500` could be either, so its comma stays for the caller to refuse.
 */
export function foldNumber(typed: string): string {
  const folded = foldText(typed);
  if (/^-?[1-9]\d{0,2}[,.]\d{3}$/.test(folded)) return folded;
  const [, whole, mark = "", fraction] = GROUPED.exec(folded) ?? [];
  if (whole) return whole.replaceAll(mark, "") + (fraction ? `.${fraction}` : "");
  return folded.replace(/^(-?\d*),(\d+)$/, "$1.$2").replace(/^\./, "0.");
}

/** Splits a pasted list at commas, semicolons and line ends. */
export function splitList(typed: string): string[] {
  return typed
    .split(/[,;，；、\r\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
}

/** Says whether each word of a search is in one of the texts. */
export function matchesSearch(search: string, ...texts: unknown[]): boolean {
  const haystack = texts.join(" ").toLowerCase();
  return foldText(search)
    .toLowerCase()
    .split(/\s+/)
    .every((word) => haystack.includes(word));
}
