import { compact } from "es-toolkit";
import { get } from "es-toolkit/compat";
import type { OAuthConfig } from "next-auth/providers/oauth";
import { TokenSet } from "openid-client";
import * as z from "zod";
import type { SsoChoice } from "@/components/auth/sso-buttons";
import type { SsoProfile } from "@/lib/identity/auth/single-sign-on";
import type { SsoProvider } from "@/lib/identity/core/role-names";
import { outboundAgent } from "@/lib/platform/network/agent";
import { http } from "@/lib/platform/network/http";
import type { Settings } from "@/lib/platform/settings";

type Provider = OAuthConfig<SsoProfile> & { id: SsoProvider };

const TIMEOUT_MS = 15_000;
const HTTP_OPTIONS = { timeout: TIMEOUT_MS, agent: outboundAgent };

const Claims = z.looseObject({
  sub: z.string(),
  email: z.string().optional(),
  email_verified: z.unknown().optional(),
  name: z.string().optional(),
});
const Groups = z.union([z.array(z.string()), z.string().transform((one) => [one])]).catch([]);

const TokenHeader = z.object({ alg: z.string() });
const Algorithms = z.array(z.string()).default(["RS256"]);

function oidc(settings: Settings, issuer: string): Provider {
  return {
    id: "oidc",
    type: "oauth",
    name: settings.SLIPWAY_OIDC_NAME ?? "SSO",
    wellKnown: `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`,
    clientId: settings.SLIPWAY_OIDC_CLIENT_ID,
    clientSecret: settings.SLIPWAY_OIDC_CLIENT_SECRET,
    authorization: { params: { scope: settings.SLIPWAY_OIDC_SCOPES } },
    idToken: true,
    checks: ["pkce", "state", "nonce"],
    httpOptions: HTTP_OPTIONS,
    token: {
      async request({ client, params, checks, provider }) {
        // The library wants the ID token's algorithm named beforehand, so the token is fetched first and then checked.
        const tokens = await client.grant({
          grant_type: "authorization_code",
          code: params.code,
          redirect_uri: provider.callbackUrl,
          code_verifier: checks.code_verifier,
        });
        const { alg } = TokenHeader.parse(
          JSON.parse(Buffer.from(tokens.id_token?.split(".")[0] ?? "", "base64url").toString()),
        );
        const supported = Algorithms.parse(client.issuer.metadata.id_token_signing_alg_values_supported);
        if (alg === "none" || !supported.includes(alg))
          throw new Error("The ID token is signed with an algorithm that the provider does not list");
        const checker = new client.issuer.Client({ ...client.metadata, id_token_signed_response_alg: alg });
        checker.grant = async () => tokens;
        return { tokens: await checker.callback(provider.callbackUrl, params, checks) };
      },
    },
    userinfo: {
      // Providers differ on whether email and groups are in the ID token or behind the user info endpoint.
      async request({ tokens, client }): Promise<SsoProfile> {
        const tokenSet = new TokenSet(tokens);
        const info = client.issuer.metadata.userinfo_endpoint ? await client.userinfo(tokenSet) : {};
        const claims = Claims.parse({ ...info, ...tokenSet.claims() });
        const verified = settings.SLIPWAY_OIDC_TRUST_EMAIL || String(claims.email_verified) === "true";
        const groups = Groups.parse(
          claims[settings.SLIPWAY_OIDC_GROUPS_CLAIM] ?? get(claims, settings.SLIPWAY_OIDC_GROUPS_CLAIM),
        );
        return {
          provider: "oidc",
          subject: `${issuer} ${claims.sub}`,
          email: verified ? claims.email : undefined,
          name: claims.name,
          groups,
        };
      },
    },
    profile: (sso) => ({ id: sso.subject, sso }),
  };
}

const GitHubUser = z.object({ id: z.number(), login: z.string(), name: z.string().nullish() });
const GitHubEmails = z.array(z.object({ email: z.string(), primary: z.boolean(), verified: z.boolean() }));
const GitHubOrganizations = z.array(z.object({ login: z.string() }));
const GitHubTeams = z.array(z.object({ slug: z.string(), organization: z.object({ login: z.string() }) }));

/** Its groups are each organisation and each `organisation/team`. next-auth's own provider takes an unverified email. */
function github({
  SLIPWAY_GITHUB_URL: own,
  SLIPWAY_GITHUB_CLIENT_ID: clientId,
  SLIPWAY_GITHUB_CLIENT_SECRET: clientSecret,
}: Settings): Provider {
  const site = own?.origin ?? "https://github.com";
  return {
    id: "github",
    type: "oauth",
    name: "GitHub",
    clientId,
    clientSecret,
    // GitHub names itself in its answer, which is then checked against this.
    issuer: `${site}/login/oauth`,
    authorization: {
      url: `${site}/login/oauth/authorize`,
      params: { scope: "read:user user:email read:org" },
    },
    token: `${site}/login/oauth/access_token`,
    httpOptions: HTTP_OPTIONS,
    userinfo: {
      async request({ tokens }): Promise<SsoProfile> {
        const api = http.extend({
          prefixUrl: own ? `${site}/api/v3` : "https://api.github.com",
          headers: { authorization: `Bearer ${tokens.access_token}` },
          timeout: { request: TIMEOUT_MS },
          retry: { limit: 2 },
        });
        const [user, emails, organizations, teams] = await Promise.all([
          api("user").json().then(GitHubUser.parse),
          api.paginate.all("user/emails").then(GitHubEmails.parse),
          api.paginate.all("user/orgs").then(GitHubOrganizations.parse),
          api.paginate.all("user/teams").then(GitHubTeams.parse),
        ]);
        return {
          provider: "github",
          subject: `${site} ${user.id}`,
          name: user.name ?? user.login,
          email: emails.find(({ primary, verified }) => primary && verified)?.email,
          groups: [
            ...organizations.map(({ login }) => login),
            ...teams.map(({ slug, organization }) => `${organization.login}/${slug}`),
          ],
        };
      },
    },
    profile: (sso) => ({ id: sso.subject, sso }),
  };
}

export function ssoProviders(settings: Settings): Provider[] {
  const { SLIPWAY_OIDC_ISSUER: issuer, SLIPWAY_GITHUB_CLIENT_ID: gitHubId } = settings;
  return compact([issuer && oidc(settings, issuer), gitHubId && github(settings)]);
}

/** What the pages may know of them. */
export function ssoChoices(settings: Settings): SsoChoice[] {
  return ssoProviders(settings).map(({ id, name }) => ({ id, name }));
}
