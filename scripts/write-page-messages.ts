// Writes which namespaces of the messages each page's components use. With --check, it only compares.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { difference } from "es-toolkit";
import { build } from "esbuild";
import { appMessages } from "@/lib/identity/core/messages";
import { writeGenerated } from "./generated";

const NAMESPACES = Object.keys(await appMessages("en")).sort();

/** Matches `useTranslations("ns")`, a key such as `"ns.title"`, and a namespace that is taken from `useMessages()`. */
function useOf(namespace: string): RegExp {
  const fromMessages = `useMessages\\(\\)\\.${namespace}\\b|\\b${namespace}\\b[^;{]*\\}[^;{]*= useMessages`;
  return new RegExp(`useTranslations\\("${namespace}"|["\`]${namespace}\\.[\\w$]|${fromMessages}`);
}

async function usedBy(entryPoints: string[]): Promise<string[]> {
  const { metafile } = await build({
    entryPoints,
    bundle: true,
    packages: "external",
    external: ["@/lib/*", "*.css"],
    outdir: "unused",
    write: false,
    metafile: true,
  });
  const source = Object.keys(metafile.inputs)
    .map((file) => readFileSync(file, "utf8"))
    .join();
  return NAMESPACES.filter((namespace) => useOf(namespace).test(source));
}

const files = readdirSync("app", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".tsx") && !file.startsWith("_"))
  .map((file) => join("app", file))
  .sort();
const pageFiles = files.filter((file) => /\(console\).*page\.tsx$/.test(file));
const everywhere = await usedBy(difference(files, pageFiles));
const pages: Record<string, string[]> = {};
for (const file of pageFiles)
  pages[dirname(file).replace("app/(console)", "")] = difference(await usedBy([file]), everywhere);

writeGenerated("i18n/pages.generated.json", { everywhere, pages });
