import { resetLink } from "@/lib/auth/change-password";
import { Email } from "@/lib/auth/email";
import { StartError } from "@/lib/errors";
import { readSettings } from "@/lib/settings";
import { createVault } from "@/lib/vault";
import { requireKey } from "./key";

export function printResetLink(typed: string): void {
  const settings = readSettings(process.env);
  const email = Email.safeParse(typed).data;
  if (!email) throw new StartError(`${typed} is not an email address.`);
  console.log(`If ${email} has an account, this link sets its password, once and within a day:`);
  console.log(resetLink(createVault(requireKey(settings)), settings, email));
}
