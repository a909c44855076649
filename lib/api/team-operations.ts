import * as z from "zod";
import { AuditRequest, listAudit } from "@/lib/audit/list-audit";
import { issuePasswordReset } from "@/lib/auth/change-password";
import { Policy } from "@/lib/guardrails/policy";
import { getPolicy, savePolicy } from "@/lib/guardrails/store";
import {
  addChannel,
  ChannelRequest,
  listChannels,
  listDeliveries,
  redeliver,
  removeChannel,
  testChannel,
} from "@/lib/notifications/channels";
import { InboxRequest, listInbox, markRead } from "@/lib/notifications/inbox";
import { listGroupMappings, MappingRequest, removeGroupMapping, saveGroupMapping } from "@/lib/teams/groups";
import { invite, InviteRequest, listInvitations, revokeInvitation } from "@/lib/teams/invitations";
import { changeRole, listMembers, removeMember, RoleRequest } from "@/lib/teams/members";
import { renameTeam, TeamRequest } from "@/lib/teams/teams";
import { byId, listed, type Operation } from "./operation";
import { Item, pageSchema } from "./resources";

const Link = z.looseObject({ link: z.string() });

export const TEAM_OPERATIONS: Record<string, Operation> = {
  "PATCH /team": { summary: "Rename the team", input: TeamRequest, call: renameTeam },
  "GET /members": listed("List members", listMembers),
  "PATCH /members/{userId}": { summary: "Change a member's role", input: RoleRequest, call: changeRole },
  "DELETE /members/{userId}": byId("Remove a member", removeMember),
  "POST /members/{userId}/reset": {
    ...byId("Issue a link that sets a member's password", issuePasswordReset, Link),
    secret: true,
  },
  "GET /invitations": listed("List open invitations", listInvitations),
  "POST /invitations": {
    summary: "Invite someone",
    input: InviteRequest,
    output: Link,
    secret: true,
    call: invite,
  },
  "DELETE /invitations/{id}": byId("Revoke an invitation", revokeInvitation),
  "GET /groups": listed("List single sign-on groups", listGroupMappings),
  "PUT /groups": {
    summary: "Give a group a role",
    input: MappingRequest,
    output: Item,
    call: saveGroupMapping,
  },
  "DELETE /groups/{id}": byId("Remove a group", removeGroupMapping),
  "GET /policy": { summary: "Get approvals and guardrails", output: Policy, call: getPolicy },
  "PUT /policy": {
    summary: "Set approvals and guardrails; what is left out is off",
    input: Policy.partial(),
    call: savePolicy,
  },
  "GET /audit": {
    summary: "Read the audit trail, newest first",
    input: AuditRequest,
    output: pageSchema(Item),
    call: listAudit,
  },
  "GET /channels": listed("List notification channels", listChannels),
  "POST /channels": { summary: "Add a channel", input: ChannelRequest, output: Item, call: addChannel },
  "DELETE /channels/{id}": byId("Remove a channel", removeChannel),
  "POST /channels/{id}/test": byId("Send a test message", testChannel),
  "GET /deliveries": listed("List the latest deliveries", listDeliveries),
  "POST /deliveries/{id}/retry": byId("Try a delivery again now", redeliver),
  "GET /inbox": {
    summary: "Read your inbox",
    input: InboxRequest,
    output: pageSchema(Item),
    call: listInbox,
  },
  "POST /inbox/read": {
    summary: "Mark one notification, or all, as read",
    input: z.object({ id: z.uuid().optional() }),
    call: (ctx, { id }) => markRead(ctx, id),
  },
};
