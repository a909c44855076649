import { appMessages } from "@/lib/identity/core/messages";
import { translatorFor } from "@/lib/identity/notifications/wording";
import type { Issue } from "@/lib/platform/issues";
import { isKeyOf } from "@/lib/platform/json";

/** Gives the English sentence that the pages show for an issue. */
export async function issueWording(): Promise<(issue: Issue) => string> {
  const t = await translatorFor("en");
  const known = (await appMessages("en")).issues;
  return ({ code, params }) => t(`issues.${isKeyOf(known, code) ? code : "malformed"}`, params);
}
