import { signIn } from "next-auth/react";
import { AppError } from "@/lib/platform/errors";
import type { FormValues } from "@/lib/platform/input";
import { HOME } from "@/lib/platform/sign-in-link";

/** next-auth passes on only a string: a problem's code and, after a colon, its minutes. */
export function refusalOf(text: string): AppError {
  const [code = "", minutes = ""] = text.split(":");
  const known = (
    [
      "wrongPassword",
      "throttled",
      "noTeam",
      "signInAgain",
      "unverifiedEmail",
      "otherIdentity",
      "unexpected",
    ] as const
  ).find((one) => one === code);
  return new AppError(known ?? "ssoFailed", { params: { minutes: Number(minutes) } });
}

export async function signInAndEnter(typed: FormValues, destination = HOME): Promise<void> {
  const result = await signIn("credentials", {
    email: typed.email,
    password: typed.password,
    redirect: false,
    callbackUrl: "/",
  });
  if (result?.error || !result?.ok)
    throw result?.error ? refusalOf(result.error) : new AppError("unreachable");
  location.assign(destination);
}
