import { Failure } from '@farhand/protocol';
import { downloadLines } from '../../http/download.ts';
import { browserRoute, onePage, type Route, route } from '../../http/route.ts';
import { auditAlone } from '../../identity/audit.ts';
import { invite, listInvitations, withdrawInvitation } from '../../identity/invitations.ts';
import { createOrg, listMembers } from '../../identity/members.ts';
import { changeOrg, getOrg } from '../../identity/orgs.ts';
import { enterOrg, listMemberships, orgsHolding } from '../../identity/sign-in/switch-org.ts';
import { everyEntry, readAudit } from './audit-log.ts';
import { changeMember } from './change-member.ts';
import { countExpiring, deleteOrg } from './erase.ts';
import { exportOrg } from './export.ts';
import { eraseFormerMember, listFormerMembers } from './former-members.ts';

export const orgRoutes: Route[] = [
  route('GET /v1/orgs', async (ctx, { query: { holding } }) => {
    const all = await listMemberships(ctx, ctx.userId, ctx.token && ctx.orgId);
    return onePage(holding ? await orgsHolding(ctx, all, holding) : all);
  }),
  browserRoute('POST /v1/orgs', (ctx, { body }) => {
    if (ctx.config.signUp !== 'open') throw new Failure('forbidden', 'Only the operator makes orgs here.');
    return enterOrg(ctx, ctx.browser, () => createOrg(ctx.db, body.name, ctx.browser.userId, 'founding'));
  }),
  browserRoute('POST /v1/orgs/{id}/enter', (ctx, { id }) => enterOrg(ctx, ctx.browser, async () => id())),
  route('GET /v1/org', (ctx) => getOrg(ctx)),
  route('PATCH /v1/org', (ctx, { body }) => changeOrg(ctx, body)),
  route('GET /v1/org/expiring', (ctx, { query }) => countExpiring(ctx, query.days)),
  route('GET /v1/org/former-members', async (ctx) => onePage(await listFormerMembers(ctx))),
  route('DELETE /v1/org/former-members/{id}', (ctx, { id }) => eraseFormerMember(ctx, id())),
  route('GET /v1/org/export', async (ctx, { http }) => {
    await auditAlone(ctx, 'org.exported', ctx.orgId);
    return downloadLines(ctx, http, 'farhand-org', exportOrg(ctx.db, ctx.orgId, ctx));
  }),
  route('DELETE /v1/org', (ctx, { body }) => deleteOrg(ctx, body.name)),
  route('GET /v1/members', async (ctx) => onePage(await listMembers(ctx))),
  route('PATCH /v1/members/{id}', (ctx, { id, body }) => changeMember(ctx, id(), body.role, body.from)),
  route('DELETE /v1/members/{id}', (ctx, { id }) => changeMember(ctx, id(), null)),
  route('GET /v1/invitations', async (ctx) => onePage(await listInvitations(ctx))),
  route('POST /v1/invitations', (ctx, { body }) => invite(ctx, body)),
  route('DELETE /v1/invitations/{id}', (ctx, { id }) => withdrawInvitation(ctx, id())),
  route('GET /v1/audit', (ctx, { query }) => readAudit(ctx, query)),
  route('GET /v1/audit/export', async (ctx, { query, http }) =>
    downloadLines(ctx, http, 'farhand-audit', everyEntry(ctx, query)),
  ),
];
