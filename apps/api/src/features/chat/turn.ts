import { type ChatCall, type ChatRow, type ChatStep, type ChatTurnRow, chats, chatTurns } from '@farhand/db';
import { Failure, mapStrings, type NewEvent, storable } from '@farhand/protocol';
import { and, eq, not, type SQL } from 'drizzle-orm';
import type { Tx } from '../../platform/transaction.ts';
import { appendEvents, serverEvent } from '../../timeline/append.ts';
import { pendingApprovalIn } from '../inbox/chat-approvals.ts';

export interface OpenTurn {
  chat: ChatRow;
  turn: ChatTurnRow;
}

export function isTurn({ chatId, id }: ChatTurnRow): SQL | undefined {
  return and(eq(chatTurns.chatId, chatId), eq(chatTurns.id, id));
}

export function openTurnsOf(chatId: string): SQL | undefined {
  return and(eq(chatTurns.chatId, chatId), not(chatTurns.done));
}

/** The oldest turn that has not ended, which is the one being answered. */
export async function currentTurn(tx: Tx, chatId: string): Promise<OpenTurn | undefined> {
  const [open] = await tx
    .select({ turn: chatTurns, chat: chats })
    .from(chatTurns)
    .innerJoin(chats, eq(chats.id, chatTurns.chatId))
    .where(openTurnsOf(chatId))
    .orderBy(chatTurns.position)
    .limit(1);
  return open;
}

/** Changes a turn's steps together with the events that show the change, from the steps as they are stored now. */
export async function editSteps(
  tx: Tx,
  turn: ChatTurnRow,
  events: NewEvent[],
  edit: (steps: ChatStep[]) => void,
): Promise<void> {
  await appendEvents(tx, turn.chatId, events);
  const [stored] = await tx.select().from(chatTurns).where(isTurn(turn)).for('no key update');
  if (!stored) throw new Failure('not_found', 'That chat has been deleted.');
  edit(stored.steps);
  await tx
    .update(chatTurns)
    .set({ steps: mapStrings(stored.steps, storable) })
    .where(isTurn(turn));
}

/** The events that show a call. One that could not be read has its result already. */
export function callEvents({ id: callId, name, input, output }: ChatCall): NewEvent[] {
  return [
    serverEvent({ type: 'tool.call', data: { callId, name, input } }),
    ...(output === undefined ? [] : [serverEvent({ type: 'tool.result', data: { callId, output, isError: true } })]),
  ];
}

export function findCall(steps: ChatStep[], matches: (call: ChatCall) => boolean): ChatCall | undefined {
  return steps.flatMap(({ calls }) => calls).find(matches);
}

export function pendingApproval(open: OpenTurn | undefined): ChatCall['approval'] {
  return open && pendingApprovalIn(open.turn);
}

/** The bus topic that tells a chat's job to stop its turn. */
export function stopTopic(chatId: string): string {
  return `stop:${chatId}`;
}

export async function requestStop(tx: Tx, chatId: string): Promise<void> {
  await tx.update(chatTurns).set({ stopRequested: true }).where(openTurnsOf(chatId));
  tx.wake(stopTopic(chatId));
}
