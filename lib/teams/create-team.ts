import { addSandboxAccounts } from "@/lib/accounts/sandbox-account";
import { audit } from "@/lib/audit/audit";
import type { Services } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { members, teams } from "@/lib/db/schema";
import type { Actor } from "./roles";

/** A team starts with one admin and a Sandbox account for each cloud. */
export async function createTeam(services: Services, tx: Db, name: string, adminId: string): Promise<Actor> {
  const admin: Actor = { teamId: crypto.randomUUID(), userId: adminId, role: "admin" };
  await tx.insert(teams).values({ id: admin.teamId, name });
  await tx.insert(members).values(admin);
  await audit(tx, admin, "team.create", admin.teamId, { name });
  await addSandboxAccounts({ ...services, actor: admin }, tx);
  return admin;
}
