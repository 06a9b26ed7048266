import { z } from 'zod';
import {
  AuditEntry,
  AuditFilter,
  CreatedInvitation,
  FormerMember,
  Holdings,
  Invitation,
  Membership,
  NewInvitation,
  NewOrg,
  Org,
  OrgChanges,
  OrgMember,
  RoleChange,
} from '../accounts.ts';
import { Id } from '../id.ts';
import { Page, PageQuery } from '../pages.ts';
import type { RouteTable } from './spec.ts';

export const ORG_ROUTES = {
  'GET /v1/orgs': {
    id: 'listOrgs',
    summary: 'The orgs that you can act in',
    query: z.object({ holding: Id.optional().describe('Only the org of this session or chat, if you may see it.') }),
    result: Page(Membership),
  },
  'POST /v1/orgs': {
    id: 'createOrg',
    auth: 'browser',
    summary: 'Found an org, where sign-up is open',
    body: NewOrg,
    result: Membership,
    status: 201,
  },
  'POST /v1/orgs/{id}/enter': {
    id: 'enterOrg',
    auth: 'browser',
    summary: "Choose the org for this browser's requests that name none",
    result: Membership,
  },
  'GET /v1/org': { id: 'getOrg', summary: "This org's settings", result: Org },
  'PATCH /v1/org': {
    id: 'changeOrg',
    summary: 'Rename the org, or set its retention',
    role: 'admin',
    body: OrgChanges,
    result: Org,
  },
  'GET /v1/org/expiring': {
    id: 'countExpiring',
    summary: 'How much a retention of this many days would delete now',
    role: 'admin',
    query: z.object({ days: z.coerce.number<number>().pipe(Org.shape.retentionDays.unwrap()) }),
    result: Holdings,
  },
  'GET /v1/org/former-members': {
    id: 'listFormerMembers',
    summary: 'Removed members who have left sessions or chats',
    role: 'admin',
    result: Page(FormerMember),
  },
  'DELETE /v1/org/former-members/{id}': {
    id: 'eraseFormerMember',
    summary: "Delete a removed member's sessions and chats, unread",
    role: 'admin',
  },
  'GET /v1/org/export': { id: 'exportOrg', summary: "The org's data that you may see, as JSON Lines", role: 'admin' },
  'DELETE /v1/org': {
    id: 'deleteOrg',
    summary: 'Delete the org and all its data',
    role: 'owner',
    body: z.object({ name: z.string() }),
  },
  'GET /v1/members': { id: 'listMembers', summary: "The org's members", result: Page(OrgMember) },
  'PATCH /v1/members/{id}': { id: 'changeMember', summary: "Change a member's role", role: 'admin', body: RoleChange },
  'DELETE /v1/members/{id}': {
    id: 'removeMember',
    summary: 'Remove a member, and end their tokens, shares and runners',
    role: 'admin',
  },
  'GET /v1/invitations': {
    id: 'listInvitations',
    summary: 'Invitations not yet used',
    role: 'admin',
    result: Page(Invitation),
  },
  'POST /v1/invitations': {
    id: 'createInvitation',
    summary: 'Make an invitation link',
    role: 'admin',
    body: NewInvitation,
    result: CreatedInvitation,
    status: 201,
  },
  'DELETE /v1/invitations/{id}': { id: 'withdrawInvitation', summary: 'Withdraw an invitation', role: 'admin' },
  'GET /v1/audit': {
    id: 'listAuditEntries',
    summary: 'The audit log, newest first',
    role: 'admin',
    query: PageQuery.extend(AuditFilter.shape),
    result: Page(AuditEntry),
  },
  'GET /v1/audit/export': {
    id: 'exportAudit',
    summary: 'The audit log as JSON Lines',
    role: 'admin',
    query: AuditFilter,
  },
} as const satisfies RouteTable;
