import { createTransport } from "nodemailer";
import { AppError, ifRefused, type Problem } from "@/lib/platform/errors";
import type { Locale } from "@/lib/platform/locales";
import { publicUrl, type Settings } from "@/lib/platform/settings";
import { translatorFor } from "../core/translator";
import { notDelivered } from "./outbound";
import type { Wording } from "./wording";

export async function mail(
  settings: Settings,
  to: string,
  { title, text, link }: Wording & { link: string },
): Promise<void> {
  if (!settings.SLIPWAY_SMTP_URL) throw new AppError("noMailServer");
  const from = settings.SLIPWAY_SMTP_FROM ?? `Slipway <slipway@${new URL(publicUrl(settings)).hostname}>`;
  await createTransport(settings.SLIPWAY_SMTP_URL)
    .sendMail({ from, to: { name: "", address: to }, subject: title, text: `${text}\n\n${link}\n` })
    .catch((error) => Promise.reject(notDelivered(String(error.response ?? error.code))));
}

/** A link that opens an account is sent at once and never stored, so a failure is not tried again. */
export async function mailLink(
  settings: Settings,
  to: { email: string; locale?: Locale | null },
  kind: "invitation" | "reset",
  link: string,
  team = "",
): Promise<Mailed> {
  if (!settings.SLIPWAY_SMTP_URL) return { mailed: false };
  const t = await translatorFor(to.locale ?? "en");
  const message = {
    title: t(`mails.${kind}.title`, { team }),
    text: t(`mails.${kind}.text`, { team }),
    link,
  };
  return mail(settings, to.email, message).then(
    () => ({ mailed: true }),
    ifRefused((mailProblem) => ({ mailed: false, mailProblem })),
  );
}

export interface Mailed {
  mailed: boolean;
  mailProblem?: Problem;
}
