import { auditLog, type Transaction } from '@farhand/db';
import { type AuditAction, type AuditEntry, type ErrorCode, Failure, MAY_BE_DONE, maskAll } from '@farhand/protocol';
import { and, eq, not, type SQL, sql } from 'drizzle-orm';
import { audit } from '../../identity/audit.ts';
import { IS_UNCONFIRMED, UNCONFIRMED } from '../../identity/audit-unconfirmed.ts';
import type { AsMember } from '../../platform/context.ts';
import type { Actor } from '../../platform/member.ts';
import { lockName, transact } from '../../platform/transaction.ts';

type Detail = AuditEntry['detail'];

/** Something that a machine is asked to write. Its request may be repeated. */
export interface Write {
  action: AuditAction;
  /** A session, a repo or a machine. */
  targetId: string;
  /** An entry that has all of this is of the same write. It holds the `requestId`, if the request has one. */
  detail: Detail;
}

function hasDetail(detail: Detail): SQL {
  return sql`${auditLog.detail} @> ${JSON.stringify(maskAll(detail))}::jsonb`;
}

/** Its lock makes repeats take turns until the transaction ends. */
async function isAudited(tx: Transaction, { action, targetId, detail }: Write, among?: SQL): Promise<boolean> {
  await lockName(tx, `${action} ${targetId}`);
  return (
    (await tx.$count(
      auditLog,
      and(eq(auditLog.targetId, targetId), eq(auditLog.action, action), hasDetail(detail), among),
    )) > 0
  );
}

/** What was audited when the runner confirmed this request, if it has. */
export async function confirmedBefore(ctx: AsMember, { action, targetId, detail }: Write): Promise<Detail | undefined> {
  const isOfWrite = and(eq(auditLog.targetId, targetId), eq(auditLog.action, action), hasDetail(detail));
  const [entry] = await transact(ctx, (tx) =>
    tx
      .select()
      .from(auditLog)
      .where(and(isOfWrite, not(IS_UNCONFIRMED))),
  );
  return entry?.detail;
}

/** For a write that the runner has confirmed. False if it is audited already. `more` need not match an earlier entry. */
export async function auditOnce(tx: Transaction, actor: Actor, write: Write, more: Detail = {}): Promise<boolean> {
  if (await isAudited(tx, write, not(IS_UNCONFIRMED))) return false;
  await audit(tx, actor, write.action, write.targetId, { ...write.detail, ...more });
  return true;
}

/** For a write that may or may not have been done. Without a `requestId`, a repeat cannot be told from a new one. */
export function auditUnconfirmed(ctx: AsMember, write: Write): Promise<void> {
  return transact(ctx, async (tx) => {
    if (write.detail.requestId && (await isAudited(tx, write))) return;
    await audit(tx, ctx, write.action, write.targetId, { ...write.detail, ...UNCONFIRMED });
  });
}

/** For `catch`. A write that got no answer may yet be done, and so may one whose runner says `stillWorking`. */
export function auditIfUnconfirmed(
  ctx: AsMember,
  write: Write,
  stillWorking?: ErrorCode,
): (error: unknown) => Promise<never> {
  return async (error) => {
    if (!(error instanceof Failure) || !['runner_offline', stillWorking].includes(error.code)) throw error;
    await auditUnconfirmed(ctx, write);
    if (error.code === stillWorking) throw error;
    const advice = `${MAY_BE_DONE} Try again when it is back; it is not done twice.`;
    throw new Failure(error.code, `${error.message} ${advice}`, { cause: error });
  };
}
