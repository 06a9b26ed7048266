import { randomBytes } from 'node:crypto';
import { type WebhookRow, webhooks } from '@farhand/db';
import { type CreatedWebhook, Failure, type NewWebhook, type Webhook, type WebhookChanges } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { type Endpoint, explainRefusal } from '../../delivery/webhook/post.ts';
import { failWaiting, STOPPED } from '../../delivery/webhook/stop.ts';
import { audit } from '../../identity/audit.ts';
import { addressesToDial } from '../../platform/public-fetch.ts';
import { seal, unseal } from '../../platform/sealed.ts';
import { lockName, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { getWebhook, noSuchWebhook, presentWebhook } from './find.ts';

const MAX_WEBHOOKS = 10;
const CHECK_DEADLINE_MS = 3000;

/** Hex is base64 too, and has no `+` or `/`, at which the masking of a leaked secret would stop. */
function newSigningSecret(): string {
  return `whsec_${randomBytes(32).toString('hex')}`;
}

/** Whoever chooses where it sends answers for it, so it ends with their token. */
async function pointAt(
  ctx: MemberContext,
  endpoint: Endpoint,
): Promise<Pick<WebhookRow, 'host' | 'sealed' | 'tokenId'>> {
  const url = new URL(endpoint.url);
  await addressesToDial(url, ctx.config.webhookOrigins, AbortSignal.timeout(CHECK_DEADLINE_MS)).catch((error) => {
    // A name that is not in DNS may be there later. Each try checks it again, and says what it found.
    if (!(error instanceof Failure)) return;
    const plain = `http://${url.host}`;
    const startPlain = `${error.message} ${plain} is listed, so start the address with http://.`;
    throw new Failure(
      'invalid_request',
      ctx.config.webhookOrigins.includes(plain) ? startPlain : explainRefusal(error),
    );
  });
  return { host: url.host, sealed: await seal(ctx, endpoint), tokenId: ctx.token?.id ?? null };
}

export async function createWebhook(ctx: MemberContext, { url, events, name }: NewWebhook): Promise<CreatedWebhook> {
  const secret = newSigningSecret();
  const values = { ...(await pointAt(ctx, { url, secret })), ownerId: ctx.userId, events, name: name || null };
  return transact(ctx, async (tx) => {
    await lockName(tx, `webhooks:${ctx.userId}`);
    if ((await tx.$count(webhooks, eq(webhooks.ownerId, ctx.userId))) >= MAX_WEBHOOKS)
      throw new Failure('conflict', `You have ${MAX_WEBHOOKS} webhooks, which is the limit. Delete one first.`);
    const [row] = (await tx.insert(webhooks).values(values).returning()) as [WebhookRow];
    await audit(tx, ctx, 'webhook.created', row.id, { host: row.host, events: events.join(', ') });
    return { ...(await presentWebhook(tx, row)), secret };
  });
}

async function changesFor(
  ctx: MemberContext,
  webhook: WebhookRow,
  { url, events, name, active }: WebhookChanges,
): Promise<Partial<WebhookRow>> {
  const changes: Partial<WebhookRow> = { ...(events && { events }), ...(name !== undefined && { name: name || null }) };
  if (active === false && !webhook.stoppedBecause) changes.stoppedBecause = STOPPED.byOwner;
  const starts = active && webhook.stoppedBecause;
  if (starts) changes.stoppedBecause = null;
  if (!url && !starts) return changes;
  const endpoint = await unseal<Endpoint>(ctx, webhook.sealed);
  if (!endpoint) throw new Failure('conflict', STOPPED.unreadable);
  return { ...changes, ...(await pointAt(ctx, { ...endpoint, url: url ?? endpoint.url })) };
}

export async function changeWebhook(ctx: MemberContext, id: string, request: WebhookChanges): Promise<Webhook> {
  const before = await getWebhook(ctx, id);
  const changes = await changesFor(ctx, before, request);
  return transact(ctx, async (tx) => {
    if (Object.keys(changes).length === 0) return presentWebhook(tx, before);
    const [row] = await tx.update(webhooks).set(changes).where(eq(webhooks.id, id)).returning();
    if (!row) throw noSuchWebhook();
    if (changes.stoppedBecause) await failWaiting(tx, id);
    const state = row.stoppedBecause ? 'stopped' : 'active';
    await audit(tx, ctx, 'webhook.changed', id, { host: row.host, events: row.events.join(', '), state });
    return presentWebhook(tx, row);
  });
}

export async function deleteWebhook(ctx: MemberContext, id: string): Promise<void> {
  await getWebhook(ctx, id);
  await transact(ctx, async (tx) => {
    const [deleted] = await tx.delete(webhooks).where(eq(webhooks.id, id)).returning();
    if (deleted) await audit(tx, ctx, 'webhook.deleted', id, { host: deleted.host });
  });
}
