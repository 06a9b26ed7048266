import { maskSecrets, storable } from '@farhand/protocol';
import { enqueue } from '../../delivery/outbox/enqueue.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import { excerpt } from '../../platform/wording.ts';
import { type Linked, lockAccount } from './accounts.ts';
import { addressedTo, type Outgoing } from './content.ts';

const LINE_CHARACTERS = 2000;

/** A line of Farhand's own, once for each key. */
export function line(key: string, words: string): Outgoing {
  const text = excerpt(storable(maskSecrets(words)), LINE_CHARACTERS);
  return { key, content: { shows: 'text', messageKey: key, message: { parts: [{ style: 'text', text }] } } };
}

export async function sayIn(tx: Tx, linked: Linked, outgoing: Outgoing[]): Promise<void> {
  if (await lockAccount(tx, linked.account.id)) await enqueue(linked.ctx, tx, addressedTo(linked, outgoing));
}

export function say(linked: Linked, ...outgoing: Outgoing[]): Promise<void> {
  return transact(linked.ctx, (tx) => sayIn(tx, linked, outgoing));
}
