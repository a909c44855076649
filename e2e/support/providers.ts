import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** A real OpenID provider. It signs in whoever `person` is, and gives email and groups at the user info endpoint. */
export async function startOidc(redirectUri, person) {
  const server = createServer();
  const site = await listening(server);
  const provider = new Provider(site.url, {
    clients: [
      {
        client_id: "slipway",
        client_secret: "secret",
        redirect_uris: [redirectUri],
        id_token_signed_response_alg: "ES256",
      },
    ],
    // It lists RS256 first, and signs with the other.
    jwks: {
      keys: [
        generateKeyPairSync("rsa", { modulusLength: 2048 }),
        generateKeyPairSync("ec", { namedCurve: "P-256" }),
      ].map(({ privateKey }) => privateKey.export({ format: "jwk" })),
    },
    claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
    ttl: { Interaction: 600, Grant: 600, Session: 600, AccessToken: 600, IdToken: 600 },
    cookies: { keys: ["for the tests"] },
    features: { devInteractions: { enabled: false } },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...person }) }),
  });
  const respond = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return respond(request, response);
    const grant = new provider.Grant({ accountId: "guest", clientId: "slipway" });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, {
      login: { accountId: "guest" },
      consent: { grantId: await grant.save() },
    });
  });
  return site;
}

/** The parts of GitHub Enterprise that a sign-in calls. The person's team is on the second page. */
export async function startGitHub(emails) {
  const site = await listening(
    createServer((request, response) => {
      const { pathname, searchParams } = new URL(request.url, site.url);
      if (pathname.endsWith("/authorize"))
        return response
          .writeHead(302, {
            location: `${searchParams.get("redirect_uri")}?code=1&state=${searchParams.get("state")}`,
          })
          .end();
      const firstPage = pathname.endsWith("/teams") && !searchParams.has("page");
      const answer = {
        "/login/oauth/access_token": { access_token: "gho_test", token_type: "bearer" },
        "/api/v3/user": { id: 7, login: "hub-guest", name: null },
        "/api/v3/user/emails": emails,
        "/api/v3/user/orgs": [{ login: "Lab" }],
        "/api/v3/user/teams": [{ slug: firstPage ? "other" : "hpc", organization: { login: "Lab" } }],
      }[pathname];
      response
        .writeHead(200, {
          "content-type": "application/json",
          ...(firstPage && { link: `<${site.url}${pathname}?page=2>; rel="next"` }),
        })
        .end(JSON.stringify(answer));
    }),
  );
  return site;
}
