import { mapValues } from "es-toolkit";
import type monitoring from "@/i18n/en/monitoring.json";
import type problems from "@/i18n/en/problems.json";
import type screens from "@/i18n/en/screens.json";
import type team from "@/i18n/en/team.json";
import type workloads from "@/i18n/en/workloads.json";
import { BLUEPRINT_IDS } from "@/lib/blueprints/registry";
import type { Locale } from "@/lib/platform/locales";

type Section =
  | "steps"
  | "presets"
  | "labels"
  | "help"
  | "choices"
  | "price"
  | "capacity"
  | "diagram"
  | "connect"
  | "outputs";

/** A form has the messages that all blueprints share, overlaid with its own. */
export type FormMessages = Record<Section, Record<string, string>>;

interface BlueprintCard {
  title: string;
  summary: string;
  badge?: string;
}

type ResourceTypeWords = Record<string, { name: string; loses?: string }>;

export type AppMessages = typeof screens &
  typeof monitoring &
  typeof problems &
  typeof team &
  typeof workloads & {
    resourceTypes: ResourceTypeWords;
    blueprints: Record<string, BlueprintCard>;
  };

declare module "next-intl" {
  interface AppConfig {
    Locale: Locale;
    Messages: AppMessages & { form: FormMessages };
  }
}

async function load<T>(locale: Locale, name: string): Promise<T> {
  return (await import(`../../../i18n/${locale}/${name}.json`)).default;
}

async function ownMessages(
  locale: Locale,
  blueprintId: string,
): Promise<BlueprintCard & Partial<FormMessages> & { resourceTypes?: ResourceTypeWords }> {
  return (await import(`../../blueprints/${blueprintId}/${locale}.json`)).default;
}

export async function appMessages(locale: Locale): Promise<AppMessages> {
  const blueprints: Record<string, BlueprintCard> = {};
  const resourceTypes = { ...(await load<ResourceTypeWords>(locale, "resource-types")) };
  for (const id of BLUEPRINT_IDS) {
    const { title, summary, badge, ...own } = await ownMessages(locale, id);
    Object.assign(resourceTypes, own.resourceTypes);
    blueprints[id] = { title, summary, badge };
  }
  const parts = await Promise.all(
    ["screens", "monitoring", "problems", "team", "workloads"].map((name) => load(locale, name)),
  );
  return Object.assign({ blueprints, resourceTypes }, ...parts);
}

/** `form` is a blueprint's id or `policy`. Without it, these are the words that all forms share. */
export async function formMessages(locale: Locale, form?: string): Promise<FormMessages> {
  const own: Partial<FormMessages> =
    form === "policy" ? await load(locale, form) : form ? await ownMessages(locale, form) : {};
  return mapValues(await load<FormMessages>(locale, "fields"), (shared, section) => ({
    ...shared,
    ...own[section],
  }));
}
