import { once } from "node:events";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import type { Command } from "commander";
import { Decimal } from "decimal.js";
import { hasUnknownLines, type Price } from "@/lib/blueprints/price";
export interface OutputOptions {
  json?: boolean;
}

export function subcommand(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .option("--json", "print JSON, and the words to standard error");
}

/** Control characters are removed, so that a name or a log line cannot control the terminal. */
export function withoutControls(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

/** With `--json`, text goes to stderr. */
export function say({ json }: OutputOptions, text: string): void {
  (json ? process.stderr : process.stdout).write(`${withoutControls(text)}\n`);
}

export function complain(text: string): void {
  say({ json: true }, text);
}

export function answer({ json }: OutputOptions, value: object): void {
  if (json) console.log(JSON.stringify(value));
}

/** Piped answers can arrive together, so those that were read ahead are kept for the next questions. */
const readAhead: string[] = [];

export async function ask(question: string, { hidden = false } = {}): Promise<string> {
  process.stderr.write(question);
  if (readAhead.length === 0 && !process.stdin.readableEnded) {
    const lines = createInterface({ input: process.stdin, terminal: hidden && process.stdin.isTTY });
    lines.on("line", (line) => readAhead.push(line) && lines.close());
    await once(lines, "close");
  }
  return readAhead.shift()?.trim() ?? "";
}

export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_cell, column) =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0)),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

export function priceText(price: Price | null, sandbox: boolean): string {
  if (!price) return "";
  const total = price.totals
    .map(({ monthly, currency }) => `${new Decimal(monthly).toFixed(2)} ${currency}`)
    .join(" + ");
  return `${hasUnknownLines(price) ? (total ? `at least ${total}` : "unknown") : total || "0"}${sandbox ? " (Sandbox)" : ""}`;
}
