import type { Tx } from '../../platform/transaction.ts';
import { lastEvents } from '../../timeline/read.ts';

/** An agent is `unanswered` for a moment before it starts on a prompt, and for ever if it has dropped that prompt. */
export type TurnEnd = { outcome: 'completed' | 'interrupted' | 'unanswered' } | { outcome: 'failed'; error: string };

/** Subagents' entries and commands are among these. */
const LOOK_BACK_EVENTS = 50;

/** How an idle agent's turn on this message ended. */
export async function lastTurnEnd(tx: Tx, sessionId: string, messageId: string): Promise<TurnEnd> {
  const recent = await lastEvents(
    tx,
    sessionId,
    ['user.message', 'assistant.message', 'tool.result', 'agent.error', 'turn.interrupted'],
    LOOK_BACK_EVENTS,
  );
  // Someone's slash or bang command is recorded as a prompt, and has no answer.
  const isCommand = ({ type, data }: (typeof recent)[number]): boolean =>
    type === 'user.message' && data.messageId !== messageId && /^[/!]/.test(data.text);
  const steps = recent.filter((event) => !isCommand(event));
  const last = steps.findLast(({ data }) => !data.agentId) ?? steps.at(-1);
  if (!last || last.type === 'user.message') return { outcome: 'unanswered' };
  if (last.type === 'agent.error') return { outcome: 'failed', error: last.data.text };
  return { outcome: last.type === 'turn.interrupted' ? 'interrupted' : 'completed' };
}
