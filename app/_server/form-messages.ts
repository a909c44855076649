import { getLocale } from "next-intl/server";
import { blueprintMessages, type FormMessages, policyFormMessages } from "@/lib/identity/core/messages";

export async function formMessages(blueprintId?: string): Promise<FormMessages> {
  return blueprintMessages(await getLocale(), blueprintId);
}

export async function policyMessages(): Promise<FormMessages> {
  return policyFormMessages(await getLocale());
}
