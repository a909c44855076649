import { compact } from "es-toolkit";
import type { NextAuthOptions } from "next-auth";
import { getToken } from "next-auth/jwt";
import Credentials from "next-auth/providers/credentials";
import { headers } from "next/headers";
import { NextRequest } from "next/server";
import { cache } from "react";
import {
  SIGN_IN_SECONDS,
  signInWithPassword,
  signOut,
  type Viewer,
  viewerOf,
} from "@/lib/identity/auth/sign-ins";
import { signInWithProvider, type SsoProfile } from "@/lib/identity/auth/single-sign-on";
import { messageOf } from "@/lib/platform/errors";
import { currentClient } from "./client";
import { ssoProviders } from "./providers";
import { services, toProblem } from "./services";

declare module "next-auth" {
  interface User {
    sso?: SsoProfile;
  }
  interface Session {
    viewer?: Viewer;
  }
}

/** The form that the sign-in page reads. */
function refusalText(error: unknown): string {
  const { code, params } = toProblem(error);
  return compact([code, params?.minutes]).join(":");
}

/** The cookie holds only the id of a sign-in, as its subject. Who that is comes from the database each time. */
export function authOptions(): NextAuthOptions {
  const { db, vault, settings, log } = services();
  return {
    secret: vault.derive("next-auth"),
    session: { strategy: "jwt", maxAge: SIGN_IN_SECONDS },
    pages: { signIn: "/sign-in", error: "/sign-in" },
    providers: [
      Credentials({
        credentials: { email: {}, password: {} },
        authorize: async (credentials) => ({
          id: await signInWithPassword(db, credentials, await currentClient()).catch((error) =>
            Promise.reject(new Error(refusalText(error))),
          ),
        }),
      }),
      ...ssoProviders(settings),
    ],
    // Its own logger would print a provider's whole answer, tokens included.
    logger: {
      error: (code, details) =>
        log.warn(
          { code, cause: messageOf("error" in details ? details.error : details) },
          "A sign-in failed",
        ),
    },
    callbacks: {
      async signIn({ user }) {
        if (!user.sso) return true;
        try {
          user.id = await signInWithProvider(services(), user.sso, await currentClient());
          return true;
        } catch (error) {
          return `/sign-in?error=${refusalText(error)}`;
        }
      },
      session: async ({ session, token }) => ({
        expires: session.expires,
        viewer: token.sub ? await viewerOf(db, token.sub) : undefined,
      }),
    },
    events: {
      async signOut({ token }) {
        if (token.sub) await signOut(services(), token.sub, await currentClient());
      },
    },
  };
}

/** It reads the cookie itself, because next-auth's session would take a lost database for a sign-out. */
export const currentViewer = cache(async (): Promise<Viewer | undefined> => {
  const { db, vault } = services();
  const req = new NextRequest("http://slipway", {
    headers: { cookie: (await headers()).get("cookie") ?? "" },
  });
  const token = await getToken({ req, secret: vault.derive("next-auth") });
  return token?.sub ? viewerOf(db, token.sub) : undefined;
});
