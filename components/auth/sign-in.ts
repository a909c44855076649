import { signIn } from "next-auth/react";
import { AppError } from "@/lib/errors";

export async function signInAndEnter(typed: Record<string, unknown>): Promise<void> {
  const result = await signIn("credentials", {
    email: typed.email,
    password: typed.password,
    redirect: false,
  });
  if (!result?.ok) throw new AppError(result?.status === 401 ? "wrongPassword" : "unreachable");
  location.assign("/deployments");
}
