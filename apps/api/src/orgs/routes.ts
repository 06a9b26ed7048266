import {
  CreatedInvitation,
  Failure,
  Invitation,
  Membership,
  NewInvitation,
  NewOrg,
  Org,
  OrgChanges,
  OrgMember,
  Page,
} from '@farhand/protocol';
import { z } from 'zod';
import { browserOf } from '../accounts/authenticate.ts';
import { auditAlone } from '../audit/record.ts';
import { downloadLines } from '../http/download.ts';
import { type HttpContext, type Route, route } from '../http/route.ts';
import type { MemberContext } from '../platform/context.ts';
import { deleteOrg } from './erase.ts';
import { exportOrg } from './export.ts';
import { invite, listInvitations, withdrawInvitation } from './invitations.ts';
import { changeMember, foundOrg, listMembers } from './members.ts';
import { changeOrg, getOrg } from './settings.ts';
import { enterOrg, listMemberships } from './switch.ts';

async function moveBrowser(ctx: MemberContext, http: HttpContext, reach: () => Promise<string>): Promise<Membership> {
  if (ctx.token)
    throw new Failure(
      'forbidden',
      'A token belongs to one org. Sign in with a password or single sign-on to use another.',
    );
  return enterOrg(ctx, await browserOf(ctx, http.req.raw.headers), reach);
}

export const orgRoutes: Route[] = [
  route(
    { method: 'get', path: '/v1/orgs', summary: 'The orgs that you can act in', result: Page(Membership) },
    async (ctx) => ({
      items: await listMemberships(ctx, ctx.userId, ctx.token && ctx.orgId),
      next: null,
    }),
  ),

  route(
    {
      method: 'post',
      path: '/v1/orgs',
      summary: 'Found another org, where sign-up is open',
      body: NewOrg,
      result: Membership,
      status: 201,
    },
    (ctx, { body, http }) => {
      if (ctx.config.signUp !== 'open') throw new Failure('forbidden', 'Only the operator makes orgs here.');
      return moveBrowser(ctx, http, () => foundOrg(ctx.db, body.name, ctx.userId, 'founding'));
    },
  ),

  route(
    {
      method: 'post',
      path: '/v1/orgs/{id}/enter',
      summary: 'Move this browser to another of your orgs',
      result: Membership,
    },
    (ctx, { id, http }) => moveBrowser(ctx, http, async () => id()),
  ),

  route({ method: 'get', path: '/v1/org', summary: "This org's settings", result: Org }, (ctx) => getOrg(ctx)),

  route(
    {
      method: 'patch',
      path: '/v1/org',
      summary: 'Rename the org, or set its retention',
      role: 'admin',
      body: OrgChanges,
      result: Org,
    },
    (ctx, { body }) => changeOrg(ctx, body),
  ),

  route(
    { method: 'get', path: '/v1/org/export', summary: "The org's data that you may see, as JSON Lines", role: 'admin' },
    async (ctx, { http }) => {
      await auditAlone(ctx, 'org.exported', ctx.orgId);
      return downloadLines(ctx, http, 'farhand-org', exportOrg(ctx.db, ctx.orgId, ctx));
    },
  ),

  route(
    {
      method: 'delete',
      path: '/v1/org',
      summary: 'Delete the org and all its data',
      role: 'owner',
      body: z.object({ name: z.string() }),
    },
    async (ctx, { body }) => {
      await deleteOrg(ctx, body.name);
      return {};
    },
  ),

  route({ method: 'get', path: '/v1/members', summary: "The org's members", result: Page(OrgMember) }, async (ctx) => ({
    items: await listMembers(ctx),
    next: null,
  })),

  route(
    {
      method: 'patch',
      path: '/v1/members/{id}',
      summary: "Change a member's role",
      role: 'admin',
      body: OrgMember.pick({ role: true }),
    },
    async (ctx, { id, body }) => {
      await changeMember(ctx, id(), body.role);
      return {};
    },
  ),

  route(
    {
      method: 'delete',
      path: '/v1/members/{id}',
      summary: 'Remove a member, and revoke their tokens and runners',
      role: 'admin',
    },
    async (ctx, { id }) => {
      await changeMember(ctx, id(), null);
      return {};
    },
  ),

  route(
    {
      method: 'get',
      path: '/v1/invitations',
      summary: 'Invitations not yet used',
      role: 'admin',
      result: Page(Invitation),
    },
    async (ctx) => ({
      items: await listInvitations(ctx),
      next: null,
    }),
  ),

  route(
    {
      method: 'post',
      path: '/v1/invitations',
      summary: 'Make an invitation link',
      role: 'admin',
      body: NewInvitation,
      result: CreatedInvitation,
      status: 201,
    },
    (ctx, { body }) => invite(ctx, body),
  ),

  route(
    { method: 'delete', path: '/v1/invitations/{id}', summary: 'Withdraw an invitation', role: 'admin' },
    async (ctx, { id }) => {
      await withdrawInvitation(ctx, id());
      return {};
    },
  ),
];
