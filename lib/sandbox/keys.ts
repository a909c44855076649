import { createHmac, randomBytes } from "node:crypto";
import { join } from "node:path";
import { Tenant } from "./tenant";

const KEY_ID = /^(?:STS\.)?(SBX[0-9A-F]{20})$/;

/** The Sandbox's accounts. A key's id names its tenant, and its secret is derived, so none is stored. */
export class Keys {
  private readonly tenants = new Map<string, Tenant>();

  constructor(
    private readonly folder: string,
    private readonly signingKey: string,
  ) {}

  newKeyId(): string {
    return `SBX${randomBytes(10).toString("hex").toUpperCase()}`;
  }

  secretOf(keyId: string): string {
    return createHmac("sha256", this.signingKey).update(keyId).digest("hex").slice(0, 30);
  }

  tenantOf(keyId: string): Tenant | undefined {
    const id = KEY_ID.exec(keyId)?.[1];
    if (!id) return undefined;
    const tenant = this.tenants.get(id) ?? new Tenant(id, join(this.folder, `${id}.json`));
    this.tenants.set(id, tenant);
    return tenant;
  }
}
