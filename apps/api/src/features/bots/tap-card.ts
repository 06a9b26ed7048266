import { events } from '@farhand/db';
import { type ApprovalDecision, approvalWords, type EventData, MASK, maskAll, visible } from '@farhand/protocol';
import { and, desc, eq, gt, sql } from 'drizzle-orm';
import type { Button, Part } from '../../delivery/bots/chat-app.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import { currentTurn, pendingApproval } from '../chat/turn.ts';
import type { Linked } from './accounts.ts';
import { buttonFor, type Card, fitBody, MASKED, NOT_WHOLE } from './card.ts';
import { consoleLink, type Outgoing } from './content.ts';
import { partsOf } from './fit.ts';

const DECIDED: Record<ApprovalDecision, string> = {
  allow: 'Allowed',
  always: 'Allowed, and always in this chat',
  deny: 'Declined',
};

/** Sends a tap's card, or brings it up to date. */
export function showTap(key: string, chatId: string, tapId: string): Outgoing {
  return { key, content: { shows: 'tap', messageKey: `tap:${tapId}`, chatId, tapId } };
}

async function findEvent<Type extends 'approval.requested' | 'approval.answered'>(
  tx: Tx,
  chatId: string,
  type: Type,
  { id, after = 0 }: { id: string; after?: number },
): Promise<{ seq: number; data: EventData<Type> } | undefined> {
  const [found] = await tx
    .select({ seq: events.seq, data: events.data })
    .from(events)
    .where(
      and(
        eq(events.timelineId, chatId),
        gt(events.seq, after),
        eq(events.type, type),
        sql`${events.data} ->> 'id' = ${id}`,
      ),
    )
    .orderBy(desc(events.seq))
    .limit(1);
  return found && { seq: found.seq, data: maskAll(found.data as EventData<Type>) };
}

/** What the account's own chat waits for a tap to do. Undefined if that chat has gone. */
export async function tapCard(
  linked: Linked,
  chatId: string,
  id: string,
  maxCharacters: number,
): Promise<(Card & { decision?: ApprovalDecision }) | undefined> {
  const found = await transact(linked.ctx, async (tx) => {
    const asked = await findEvent(tx, chatId, 'approval.requested', { id });
    if (!asked) return undefined;
    const open = await currentTurn(tx, chatId);
    const answered = await findEvent(tx, chatId, 'approval.answered', { id, after: asked.seq });
    return {
      ...asked.data,
      decision: answered?.data.decision,
      isWaiting: pendingApproval(open)?.id === id && !open?.turn.stopRequested,
    };
  });
  if (!found) return undefined;

  const { action = 'type', where, text, decision, isWaiting } = found;
  const { asks, verb } = approvalWords(action);
  const asked = partsOf(
    { style: 'heading', text: visible(`${asks} ${where}?`) },
    { style: 'code', text: visible(text) },
  );
  const { body, isWhole } = fitBody(asked, maxCharacters);
  const link = consoleLink(linked, `chats/${chatId}`);
  if (decision || !isWaiting) {
    const outcome: Part = {
      style: 'heading',
      text: decision ? DECIDED[decision] : 'Not answered, so nothing was done',
    };
    return { message: { parts: [...body, outcome] }, decision };
  }
  const button = (choice: ApprovalDecision, label: string, look: Button['look']): Button =>
    buttonFor({ label, look }, { on: 'tap', id, choice, version: '' });
  const deny = button('deny', action === 'type' ? 'Deny' : 'Cancel', 'danger');
  const obstacle = isWhole ? text.includes(MASK) && MASKED : NOT_WHOLE;
  if (obstacle) return { message: { parts: [...body, obstacle], buttons: [deny], link } };
  return { message: { parts: body, buttons: [button('allow', verb, 'primary'), deny], link } };
}
