import { auditLog, type Transaction } from '@farhand/db';
import { type AuditAction, type AuditEntry, mapStrings, maskAll, storable } from '@farhand/protocol';
import type { AsMember } from '../platform/context.ts';
import { type Actor, personOf } from '../platform/member.ts';
import { transact } from '../platform/transaction.ts';
import { nameTarget } from './audit-target.ts';

type Detail = AuditEntry['detail'];

/**
 * Call it in the transaction of the action itself, so that both commit or neither, and before the target is deleted.
 * A null actor is the operator. A person goes in `detail` as `user`, and a change as `from` and `to`.
 */
export async function audit(
  tx: Transaction,
  actor: Actor | null,
  action: AuditAction,
  targetId: string | null,
  detail: Detail = {},
): Promise<void> {
  const named = maskAll({ ...(await nameTarget(tx, targetId)), ...detail });
  await tx
    .insert(auditLog)
    .values({ actor: actor && personOf(actor), action, targetId, detail: mapStrings(named, storable) });
}

/** For an action that is not a change to a tenant table. */
export function auditAlone(
  ctx: AsMember,
  action: AuditAction,
  targetId: string | null,
  detail?: Detail,
): Promise<void> {
  return transact(ctx, (tx) => audit(tx, ctx, action, targetId, detail));
}
