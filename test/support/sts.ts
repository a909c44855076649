import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "@/lib/sandbox/refusal";

const SERVER_ROLE = "acs:ram::1000000000000009:role/slipway-server";
const PROVIDER = "acs:ram::1000000000000009:oidc-provider/cluster";

/**
 * Alibaba Cloud's token service, with one OIDC identity and one role that trusts it. Every key expires.
 * Tokens and keys start with `prefix`, for a stand-in that knows an account by its key.
 */
export class Sts {
  readonly role = "acs:ram::1000000000000001:role/research";
  readonly externalId = "research-7";
  /** The role's longest session. */
  maxSeconds = 3600;
  /** Makes every key expire this soon, whatever was asked for. */
  lifeSeconds;
  /** Each key that was given out, with whose it is. */
  readonly keys = [];
  private readonly tokenFile;
  private token;

  constructor(
    folder,
    private readonly prefix = "",
  ) {
    this.tokenFile = join(mkdtempSync(join(folder, "oidc-")), "token");
    this.rotateToken();
  }

  get settings() {
    return {
      SLIPWAY_ALIBABA_IDENTITY: "oidc",
      ALIBABA_CLOUD_ROLE_ARN: SERVER_ROLE,
      ALIBABA_CLOUD_OIDC_PROVIDER_ARN: PROVIDER,
      ALIBABA_CLOUD_OIDC_TOKEN_FILE: this.tokenFile,
    };
  }

  get credentials() {
    return { identity: "server", roleArn: this.role, externalId: this.externalId };
  }

  /** As a kubelet does. The old token stops working. */
  rotateToken() {
    this.token = `${this.prefix}.${crypto.randomUUID()}`;
    writeFileSync(this.tokenFile, this.token);
  }

  /** The key that signed a request, in either of the cloud's ways to sign. */
  keyOf({ url, headers, body }) {
    const [id] = /STS\.[\w.]+/.exec(`${headers.authorization} ${url.search} ${body}`) ?? [];
    const key = this.keys.find(({ AccessKeyId }) => AccessKeyId === id);
    if (key && key.expiresAt <= Date.now())
      throw new Refusal("InvalidSecurityToken.Expired", "It has expired.");
    return key;
  }

  /** Nothing, for a call that is not for a key. */
  answer(request) {
    const params = Object.fromEntries([...request.url.searchParams, ...new URLSearchParams(request.body)]);
    const action = params.Action ?? request.headers["x-acs-action"];
    if (action === "AssumeRoleWithOIDC") {
      if (
        params.OIDCToken !== this.token ||
        params.OIDCProviderArn !== PROVIDER ||
        params.RoleArn !== SERVER_ROLE
      )
        throw new Refusal("AuthenticationFail.OIDCToken.Invalid", "The token is invalid.");
      return this.issue("server", params);
    }
    if (action !== "AssumeRole") return undefined;
    const caller = this.keyOf(request)?.holder ?? "user";
    if (caller === "role" || params.RoleArn !== this.role || params.ExternalId !== this.externalId)
      throw new Refusal("NoPermission", "You are not authorized to do this action.", 403);
    if (params.DurationSeconds > this.maxSeconds)
      throw new Refusal("InvalidParameter.DurationSeconds", "The session would be too long.");
    return this.issue("role", params);
  }

  /** Answers for the stand-in's Alibaba Cloud too, until the result is called. `onCall` gets each other call and its key. */
  standBefore(cloud, onCall?) {
    const { read } = cloud;
    cloud.read = (request, account) => {
      const issued = this.answer(request);
      if (issued) return { action: "AssumeRole", handle: () => issued };
      const call = read(request, account);
      onCall?.({ ...call, key: this.keyOf(request) });
      return call;
    };
    return () => void (cloud.read = read);
  }

  private issue(holder, { DurationSeconds, RoleSessionName }) {
    const expiresAt = Date.now() + (this.lifeSeconds ?? DurationSeconds) * 1000;
    const Credentials = {
      AccessKeyId: `STS.${this.prefix}.${this.keys.length}`,
      AccessKeySecret: crypto.randomUUID(),
      SecurityToken: crypto.randomUUID(),
      Expiration: new Date(expiresAt).toISOString().replace(/\.\d+/, ""),
    };
    this.keys.push({
      ...Credentials,
      holder,
      expiresAt,
      seconds: Number(DurationSeconds),
      session: RoleSessionName,
    });
    return { Credentials };
  }
}
