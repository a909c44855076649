import { existsSync, readFileSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import type { SandboxFault } from "@/lib/clouds/types";
import type { JsonObject } from "@/lib/json";

export interface Resource {
  id: string;
  type: string;
  region: string;
  properties: JsonObject;
  createdAt: string;
  /** It was there before Slipway made anything, for the pickers to offer. */
  sample?: boolean;
}

interface Stored {
  resources: Resource[];
  fault?: SandboxFault;
}

/** One Sandbox account's part of the cloud, kept in one file. */
export class Tenant {
  private readonly stored: Stored;

  constructor(
    readonly id: string,
    private readonly file: string,
  ) {
    this.stored = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { resources: [] };
  }

  get resources(): readonly Resource[] {
    return this.stored.resources;
  }

  get fault(): SandboxFault | undefined {
    return this.stored.fault;
  }

  setFault(fault: SandboxFault | undefined): void {
    this.stored.fault = fault;
    this.save();
  }

  /** A fault strikes once. */
  strikes(fault: SandboxFault): boolean {
    if (this.stored.fault !== fault) return false;
    this.setFault(undefined);
    return true;
  }

  put(...resources: Resource[]): void {
    const others = this.stored.resources.filter(
      ({ id }) => !resources.some((resource) => resource.id === id),
    );
    this.stored.resources = [...others, ...resources];
    this.save();
  }

  remove(id: string): void {
    this.stored.resources = this.stored.resources.filter((resource) => resource.id !== id);
    this.save();
  }

  private save(): void {
    writeFileAtomic.sync(this.file, JSON.stringify(this.stored), { fsync: false });
  }
}

/** What one tenant has in one region. */
export class Place {
  constructor(
    readonly tenant: Tenant,
    readonly region: string,
  ) {}

  all(type: string): Resource[] {
    return this.tenant.resources.filter(
      (resource) => resource.type === type && resource.region === this.region,
    );
  }

  find(type: string, id: unknown): Resource | undefined {
    return this.all(type).find((resource) => resource.id === id);
  }
}
