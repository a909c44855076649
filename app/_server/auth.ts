import { getServerSession, type NextAuthOptions } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import { cache } from "react";
import { endSignIn, SIGN_IN_SECONDS, signInWithPassword, viewerOf, type Viewer } from "@/lib/auth/sign-ins";
import { services } from "./services";

declare module "next-auth" {
  interface Session {
    viewer?: Viewer;
  }
}

/** The cookie holds only the id of a sign-in, as its subject. Who that is comes from the database each time. */
export function authOptions(): NextAuthOptions {
  const { db, vault } = services();
  return {
    secret: vault.derive("next-auth"),
    session: { strategy: "jwt", maxAge: SIGN_IN_SECONDS },
    pages: { signIn: "/sign-in", error: "/sign-in" },
    providers: [
      Credentials({
        credentials: { email: {}, password: {} },
        async authorize(credentials) {
          const id = await signInWithPassword(db, credentials);
          return id ? { id } : null;
        },
      }),
    ],
    callbacks: {
      session: async ({ session, token }) => ({
        expires: session.expires,
        viewer: token.sub ? await viewerOf(db, token.sub) : undefined,
      }),
    },
    events: {
      async signOut({ token }) {
        if (token.sub) await endSignIn(db, token.sub);
      },
    },
  };
}

export const currentViewer = cache(
  async (): Promise<Viewer | undefined> => (await getServerSession(authOptions()))?.viewer,
);
