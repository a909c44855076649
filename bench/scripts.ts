import { gzipSync } from "node:zlib";
import { sum, uniq } from "es-toolkit";
import { PAGES } from "@/components/data/sections";
import { tabsOf } from "@/components/data/deployment-tabs";
import { BLUEPRINT_IDS } from "@/lib/blueprints/registry";

export const MAX_SCRIPT_KB = 200;

/** Lists the address of every page, given the run of an E-HPC cluster. */
export function everyAddress({ id, deployment }: { id: string; deployment: { id: string } }): string[] {
  return [
    ...PAGES.map(({ href }) => href),
    "/new",
    ...BLUEPRINT_IDS.map((blueprintId) => `/new/${blueprintId}`),
    "/new/ehpc-cluster/import",
    ...tabsOf("jobs").map((tab) => `/deployments/${deployment.id}?tab=${tab}`),
    `/deployments/${deployment.id}/edit`,
    `/runs/${id}`,
  ];
}

/** Weighs the gzipped scripts that a page's HTML names, except the one that only old browsers load. */
export async function firstScriptKilobytes(
  server: { fetch(path: string): Promise<Response> },
  address: string,
): Promise<number> {
  const textAt = async (path: string): Promise<string> => {
    const response = await server.fetch(path);
    if (!response.ok) throw new Error(`${path} answered ${response.status}`);
    return response.text();
  };
  const html = (await textAt(address)).replace(/<script[^>]* noModule[^>]*>/g, "");
  const paths = uniq(html.match(/static\/chunks\/[\w./~-]+\.js/g) ?? []);
  const scripts = await Promise.all(paths.map((path) => textAt(`/_next/${path}`)));
  return sum(scripts.map((script) => gzipSync(script).length)) / 1000;
}
