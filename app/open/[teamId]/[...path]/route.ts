import { redirect } from "next/navigation";
import type { NextRequest } from "next/server";
import { signedIn, toSignIn } from "@/app/_server/calls";
import { toProblem } from "@/app/_server/services";
import { switchTeam } from "@/lib/identity/teams/teams";

/** Where a notification's link leads: to its page, in its team, after signing in if need be. */
export async function GET(
  { nextUrl }: NextRequest,
  { params }: { params: Promise<{ teamId: string; path: string[] }> },
): Promise<never> {
  const { teamId, path } = await params;
  const problem = await signedIn()
    .then((ctx) => switchTeam(ctx, teamId))
    .then(() => undefined, toProblem);
  if (problem?.code === "unauthenticated") return toSignIn();
  redirect(`/${path.filter(Boolean).map(encodeURIComponent).join("/")}${nextUrl.search}`);
}
