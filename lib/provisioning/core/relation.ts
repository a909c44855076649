import { type Actor, isAtLeast } from "@/lib/identity/core/roles";

/** Each relation to a deployment allows all that the earlier ones do. */
export const RELATIONS = ["see", "use", "edit", "own"] as const;
export type Relation = (typeof RELATIONS)[number];

export interface Sharing {
  ownerId: string;
  editorIds: string[];
  userIds: string[];
}

export function includes(relation: Relation, required: Relation): boolean {
  return RELATIONS.indexOf(relation) >= RELATIONS.indexOf(required);
}

export function relationOf(
  { role, userId }: Pick<Actor, "role" | "userId">,
  { ownerId, editorIds, userIds }: Sharing,
  hasClusterUser: boolean,
): Relation {
  if (role === "viewer") return "see";
  if (isAtLeast(role, "operator") || userId === ownerId) return "own";
  if (editorIds.includes(userId)) return "edit";
  return hasClusterUser || userIds.includes(userId) ? "use" : "see";
}
