import { pickBy } from "es-toolkit";
import { getLocale, getMessages } from "next-intl/server";
import type { ComponentType, ReactNode } from "react";
import { MoreMessages } from "@/components/ui/more-messages";
import used from "@/i18n/pages.generated.json";
import { formMessages } from "@/lib/identity/core/messages";

/** In development the list of what each page uses may lag behind, so nothing is left out. */
async function messagesIn(namespaces: string[]): Promise<object> {
  const inDevelopment = process.env.NODE_ENV === "development";
  return pickBy(await getMessages(), (_messages, name) => inDevelopment || namespaces.includes(name));
}

/** Gives the messages of the layouts and of the pages before a sign-in. */
export function layoutMessages(): Promise<object> {
  return messagesIn(used.everywhere);
}

interface Props {
  page: keyof typeof used.pages;
  /** The page also gets the words of a form: a blueprint's by its id, the policy's, or those that all forms share. */
  form?: string | true;
  children: ReactNode;
}

/** Sends the browser only the messages that one page uses. */
export async function PageMessages({ page, form, children }: Props): Promise<ReactNode> {
  const words = form && { form: await formMessages(await getLocale(), form === true ? undefined : form) };
  return (
    <MoreMessages messages={{ ...(await messagesIn(used.pages[page])), ...words }}>{children}</MoreMessages>
  );
}

/** Makes a page of a screen that reads all its data itself. */
export function screenPage(page: Props["page"], Screen: ComponentType): ComponentType {
  return () => (
    <PageMessages page={page}>
      <Screen />
    </PageMessages>
  );
}
