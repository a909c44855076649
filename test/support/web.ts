import { loadBlueprint } from "@/lib/blueprints/registry";
import { can, SCOPES } from "@/lib/identity/core/roles";
import { LIVES } from "./lives";

export const ADMIN = { email: "admin@example.com", password: "a long test password" };
export const ADMIN_TOKEN = "a-token-for-the-tests";
export const UNATTENDED = {
  SLIPWAY_ADMIN_EMAIL: ADMIN.email,
  SLIPWAY_ADMIN_PASSWORD: ADMIN.password,
  SLIPWAY_ADMIN_TOKEN: ADMIN_TOKEN,
  SLIPWAY_SANDBOX_PACE: "0",
  SLIPWAY_COLLECT_MINUTES: "0",
};

/** One person at a running server, by cookie or by token. */
export class Caller {
  cookies = {};

  constructor(
    readonly server,
    public token = undefined,
  ) {}

  async fetch(path, init = {}) {
    const cookie = Object.entries(this.cookies)
      .map((pair) => pair.join("="))
      .join("; ");
    const response = await fetch(this.server.url + path, {
      redirect: "manual",
      ...init,
      headers: { cookie, ...init.headers },
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^(.*?)=([^;]*)/.exec(line);
      this.cookies[name] = value;
    }
    return response;
  }

  /** Resolves to the refusal, if there is one. */
  async signIn(credentials, headers = {}) {
    const { csrfToken } = await (await this.fetch("/api/auth/csrf")).json();
    const body = new URLSearchParams({ ...credentials, csrfToken, json: "true" });
    const { url } = await (
      await this.fetch("/api/auth/callback/credentials", { method: "POST", body, headers })
    ).json();
    return new URL(url).searchParams.get("error");
  }

  async post(path, input, headers = {}) {
    const init = { method: "POST", headers: { "content-type": "application/json", ...headers } };
    return (await this.fetch(path, { ...init, body: JSON.stringify(input ?? null) })).json();
  }

  /** Calls an operation as the pages do. */
  call(name, input?) {
    return this.post(`/api/operations/${name}`, input);
  }

  callByLink(name, input) {
    return this.post(`/api/links/${name}`, input);
  }

  request(method, path, body?, headers = {}) {
    return fetch(`${this.server.url}/api/v1${path}`, {
      method,
      body: body && JSON.stringify(body),
      headers: { authorization: `Bearer ${this.token}`, ...headers },
    });
  }

  async api(method, path, body?, headers?) {
    const response = await this.request(method, path, body, headers);
    const answer = await response.json();
    if (!response.ok)
      throw Object.assign(new Error(`${method} ${path}: ${JSON.stringify(answer)}`), { problem: answer });
    return answer;
  }

  async account(cloud = "alibaba") {
    return (await this.api("GET", "/accounts")).data.find((account) => account.cloud === cloud);
  }

  rested(runId) {
    return this.api("GET", `/runs/${runId}?wait=200`);
  }

  async planCluster(name, more = {}) {
    const request = {
      name,
      blueprintId: "ehpc-cluster",
      accountId: (await this.account()).id,
      region: "cn-hangzhou",
      preset: "small",
      spec: { keyPairName: "lab-key" },
      ...more,
    };
    return this.rested((await this.api("POST", "/deployments", request)).runId);
  }

  /** The request that starts a blueprint's life. */
  async lifeOf(blueprintId) {
    const { cloud, presets, regions } = await loadBlueprint(blueprintId);
    const { id: accountId, defaultRegion } = await this.account(cloud);
    const region = regions?.[0] ?? defaultRegion;
    const { values, pick = {} } = LIVES[blueprintId];
    const spec = { ...values };
    for (const [name, list] of Object.entries(pick))
      spec[name] = (
        await this.api("GET", `/accounts/${accountId}/catalog/${list}?region=${region}`)
      )[0].value;
    return { blueprintId, accountId, region, preset: Object.keys(presets)[0], spec };
  }

  async apply(run) {
    await this.api("POST", `/runs/${run.id}/confirm`, { typedName: run.deployment.name });
    return this.rested(run.id);
  }

  /** Invites someone, who joins, signs in and makes a token with every scope that the role allows. */
  async invite(role, email = `${crypto.randomUUID()}@example.com`) {
    const { link } = await this.api("POST", "/invitations", { email, role });
    const guest = new Caller(this.server);
    await guest.callByLink("acceptInvitation", {
      code: link.split("#code=")[1],
      name: `Test ${role}`,
      password: ADMIN.password,
    });
    await guest.signIn({ email, password: ADMIN.password });
    await guest.makeToken(role);
    return Object.assign(guest, {
      email,
      id: (await this.api("GET", "/members")).data.find((member) => member.email === email).id,
    });
  }

  async makeToken(role) {
    this.token = (
      await this.call("createToken", {
        name: "test",
        days: 1,
        scopes: SCOPES.filter((scope) => can(role, scope)),
      })
    ).data.secret;
  }
}
