import { isAppError } from "@/lib/platform/errors";

/** One thing that the cloud needs of an account before a run can succeed. */
export interface ReadinessCheck {
  id: string;
  ok: boolean;
  /** A key under `readiness.fixes` in the messages. */
  remedy: "permission" | "role" | "service" | "region" | "quota" | "balance" | "identity" | "unchecked";
  /** What is missing: an action, a role, a service or a quota, in the cloud's words. */
  subject: string;
  /** The page of the cloud's console on which to fix the problem. */
  link: string;
  /** Every spec needs this check to pass. A blueprint names the other checks in its `needs`. */
  always?: boolean;
  onlyForNew?: boolean;
  /** What a quota has left, and what a spec would take of it. */
  left?: number;
  needed?: number;
  /** The cloud's error code, where it gave no verdict. */
  cause?: string;
}

export const VCPU_QUOTAS = { onDemand: "quota:onDemandVcpus", spot: "quota:spotVcpus" };

export interface Probe extends Omit<ReadinessCheck, "ok" | "left" | "needed" | "cause"> {
  /** The permission that the probe itself needs. */
  action: string;
  /** The error codes that mean that the check has failed. */
  failureCodes?: RegExp;
  /** The check passes unless this throws or returns `ok: false`. */
  run(): Promise<Partial<ReadinessCheck> | undefined>;
}

const DENIED = /Forbidden|NoPermission|NotAuthorized|AccessDenied|Unauthorized|HTTP40[13]/i;

/** No probe changes anything in the cloud. `permissionsLink` is where the key's policy is edited. */
export function runProbes(probes: Probe[], permissionsLink: string): Promise<ReadinessCheck[]> {
  return Promise.all(
    probes.map(async ({ action, failureCodes, run, ...check }): Promise<ReadinessCheck> => {
      try {
        return { ...check, ok: true, ...(await run()) };
      } catch (error) {
        if (!isAppError(error) || error.problem.code === "roleNotAllowed") throw error;
        const cause = String(error.problem.params?.code);
        if (failureCodes?.test(cause)) return { ...check, ok: false };
        return DENIED.test(cause)
          ? { ...check, ok: false, remedy: "permission", subject: action, link: permissionsLink }
          : { ...check, ok: false, remedy: "unchecked", cause };
      }
    }),
  );
}

/** Checks only that the key may make a call. */
export function permissionProbe(
  action: string,
  link: string,
  call: () => Promise<unknown>,
  always = false,
): Probe {
  return {
    id: `permission:${action.split(":")[0]}`,
    remedy: "permission",
    subject: action,
    action,
    link,
    always,
    run: () => call().then(() => undefined),
  };
}

export function fixParams(check: ReadinessCheck): Record<string, string | number> {
  const { subject, cause = "", left = 0, needed = 0 } = check;
  return { subject, cause, left, needed };
}
