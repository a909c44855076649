import { resetLink } from "@/lib/identity/auth/change-password";
import { StartError } from "@/lib/platform/errors";
import { Email } from "@/lib/platform/input";
import { readSettings } from "@/lib/platform/settings";
import { createVault } from "@/lib/platform/vault";
import { requireKey } from "./key";

export function printResetLink(typed: string): void {
  const settings = readSettings(process.env);
  const email = Email.safeParse(typed).data;
  if (!email) throw new StartError(`${typed} is not an email address.`);
  console.log(`If ${email} has an account, this link sets its password, once and within a day:`);
  console.log(resetLink(createVault(requireKey(settings)), settings, email));
}
