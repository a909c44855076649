import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import type { Context } from "@/lib/identity/core/context";
import { AppError, ERROR_STATUS, type Outcome } from "@/lib/platform/errors";
import { URL_HEADER } from "@/lib/platform/headers";
import { HOME, signInLink } from "@/lib/platform/sign-in-link";
import { currentViewer } from "./auth";
import { currentClient } from "./client";
import { services, toProblem } from "./services";

// The three ways in which the web layer calls a domain function.

async function signedIn(): Promise<Context> {
  const viewer = await currentViewer();
  if (!viewer) throw new AppError("unauthenticated");
  const { userId, teamId, role, signInId } = viewer;
  return {
    ...services(),
    actor: { userId, teamId, role, signInId, address: (await currentClient()).address },
  };
}

export async function forAction<T>(call: (ctx: Context) => Promise<T>): Promise<Outcome<T>> {
  try {
    return { data: await call(await signedIn()) };
  } catch (error) {
    return { problem: toProblem(error) };
  }
}

export async function forRoute(call: (ctx: Context) => Promise<Response>): Promise<Response> {
  const outcome = await forAction(call);
  return outcome.problem
    ? Response.json(outcome, { status: ERROR_STATUS[outcome.problem.code] })
    : outcome.data;
}

export async function forPage<T>(call: (ctx: Context) => Promise<T>): Promise<T> {
  const outcome = await forAction(call);
  if (!outcome.problem) return outcome.data;
  if (outcome.problem.code === "unauthenticated") return toSignIn();
  if (["notFound", "invalid"].includes(outcome.problem.code)) notFound();
  throw new AppError(outcome.problem.code);
}

/** Sends a stranger to sign in, and from there back to the page that they asked for. */
export async function toSignIn(): Promise<never> {
  redirect(signInLink((await headers()).get(URL_HEADER) ?? HOME));
}
