import { headers } from "next/headers";
import type { Client } from "@/lib/identity/auth/sign-ins";
import { ADDRESS_HEADER } from "@/lib/platform/headers";

export async function currentClient(): Promise<Client> {
  const sent = await headers();
  return { address: sent.get(ADDRESS_HEADER) ?? undefined, userAgent: sent.get("user-agent") ?? undefined };
}
