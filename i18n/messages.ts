import { BLUEPRINT_IDS } from "@/lib/blueprints/registry";
import fields from "./en/fields.json";
import monitoring from "./en/monitoring.json";
import problems from "./en/problems.json";
import resourceTypes from "./en/resource-types.json";
import screens from "./en/screens.json";

const SECTIONS = [
  "steps",
  "presets",
  "labels",
  "help",
  "choices",
  "price",
  "capacity",
  "diagram",
  "connect",
  "outputs",
] as const;

/** The words of one form: those that all blueprints share, overlaid with its own. */
export type FormMessages = Record<(typeof SECTIONS)[number], Record<string, string>>;

interface BlueprintCard {
  title: string;
  summary: string;
  badge?: string;
}

export type AppMessages = typeof screens &
  typeof monitoring &
  typeof problems & {
    resourceTypes: Record<string, { name: string; loses?: string }>;
    blueprints: Record<string, BlueprintCard>;
  };

declare module "next-intl" {
  interface AppConfig {
    Messages: AppMessages & { form: FormMessages };
  }
}

async function ownMessages(blueprintId: string): Promise<BlueprintCard & Partial<FormMessages>> {
  return (await import(`../lib/blueprints/${blueprintId}/en.json`)).default;
}

export async function appMessages(): Promise<AppMessages> {
  const blueprints: Record<string, BlueprintCard> = {};
  for (const id of BLUEPRINT_IDS) {
    const { title, summary, badge } = await ownMessages(id);
    blueprints[id] = { title, summary, badge };
  }
  return { ...screens, ...monitoring, ...problems, resourceTypes, blueprints };
}

export async function formMessages(blueprintId?: string): Promise<FormMessages> {
  const own: Partial<FormMessages> = blueprintId ? await ownMessages(blueprintId) : {};
  const merged: FormMessages = { ...fields };
  for (const section of SECTIONS) merged[section] = { ...merged[section], ...own[section] };
  return merged;
}
