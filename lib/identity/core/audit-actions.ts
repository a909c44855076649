export const AUDIT_ACTIONS = {
  team: ["create", "rename", "policy"],
  user: ["signIn", "signOut", "password", "rename", "addKey", "removeKey"],
  member: ["role", "remove", "reset"],
  invitation: ["create", "revoke", "accept"],
  group: ["save", "remove"],
  token: ["create", "revoke"],
  channel: ["save", "remove", "test"],
  account: ["add", "update", "remove", "fault", "watch", "prices"],
  budget: ["save", "remove", "rate", "removeRate"],
  alert: ["acknowledge", "silence", "unsilence"],
  saving: ["dismiss", "restore"],
  costCentre: ["save", "assign"],
  deployment: [
    "create",
    "update",
    "remove",
    "forget",
    "export",
    "kubeconfig",
    "snapshot",
    "restore",
    "transfer",
    "share",
    "exempt",
    "revoke",
    "follow",
    "unfollow",
  ],
  job: ["submit", "cancel"],
  node: [
    "add",
    "remove",
    "cordon",
    "drain",
    "roll",
    "steer",
    "detach",
    "power",
    "request",
    "approve",
    "reject",
    "withdraw",
    "upgrade",
  ],
  login: ["add", "link", "remove", "authorize", "reset", "trustHost", "newMembers"],
  file: ["upload", "download", "save", "makeFolder", "rename", "remove"],
  terminal: ["open"],
  software: ["install", "uninstall"],
  revision: ["create", "fill"],
  template: ["save", "remove"],
  run: ["plan", "confirm", "cancel", "finish", "request", "comment", "approve", "reject"],
} as const;

export type AuditSubject = keyof typeof AUDIT_ACTIONS;

export type AuditAction = {
  [Subject in AuditSubject]: `${Subject}.${(typeof AUDIT_ACTIONS)[Subject][number]}`;
}[AuditSubject];

/** In a search of the audit trail, this stands in for a person's id to find Slipway's own steps. */
export const SLIPWAY = "slipway";
