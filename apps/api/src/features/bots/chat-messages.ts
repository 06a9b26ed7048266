import { botUpdates, type ChatTurnRow, chatTurns, events } from '@farhand/db';
import {
  type AgentAnswer,
  describeMessage,
  type EventData,
  isChatCommand,
  maskSecrets,
  type Run,
  type TimelineEvent,
  textSentBy,
} from '@farhand/protocol';
import { and, between, desc, eq, sql } from 'drizzle-orm';
import type { Part } from '../../delivery/bots/chat-app.ts';
import type { Tx } from '../../platform/transaction.ts';
import { titleOf } from '../../platform/wording.ts';
import { findMessage } from '../../session/messages/queue.ts';
import { HELP } from '../chat/commands.ts';
import type { Linked } from './accounts.ts';
import { answerParts, resultParts, runParts } from './chat-words.ts';
import { helpParts } from './commands.ts';
import { consoleLink, type Outgoing } from './content.ts';
import { inMessages, partsOf, proseParts } from './fit.ts';
import { showTap } from './tap-card.ts';

/** Enough for the longest reply that a chat holds of an agent. */
const MAX_MESSAGES = 4;
const MAX_CARDS = 10;
const NEARBY_EVENTS = 20;

export interface Relaying {
  linked: Linked;
  tx: Tx;
  chatId: string;
  maxCharacters: number;
}

/** `key` names what is told, so that it is told once, whether the chat or a notification comes to it first. */
type Telling = { key: string; sessionId?: string; most?: number; alwaysLinks?: boolean };

function tell(
  { linked, chatId, maxCharacters }: Relaying,
  parts: Part[],
  { key, sessionId, most = MAX_MESSAGES, alwaysLinks = sessionId !== undefined }: Telling,
): Outgoing[] {
  const link = consoleLink(linked, sessionId ? `sessions/${sessionId}` : `chats/${chatId}`);
  return inMessages(parts, { maxCharacters, most, link, alwaysLinks }).map((message, index) => {
    const messageKey = index === 0 ? key : `${key}:${index}`;
    return { key: `chat:${messageKey}`, sessionId, content: { shows: 'text', messageKey, message } };
  });
}

function showAsk(askId: string, messageKey = `ask:${askId}`): Outgoing {
  return { key: `chat:${messageKey}`, content: { shows: 'ask', messageKey, askId } };
}

function tellAnswer(relaying: Relaying, answer: AgentAnswer, key = `turn:${answer.id}`): Outgoing[] {
  return tell(relaying, answerParts(answer), { key, sessionId: answer.sessionId });
}

/** The chat has the ask of this failed turn, whose card gives the same cause. Both commit together. */
async function hasErrorCard({ tx, chatId }: Relaying, { id, error }: AgentAnswer, seq: number): Promise<boolean> {
  const nearby = and(eq(events.timelineId, chatId), between(events.seq, seq - NEARBY_EVENTS, seq + NEARBY_EVENTS));
  return (
    Boolean(error) && (await tx.$count(events, and(nearby, sql`${events.data} #>> '{detail,turnId}' = ${id}`))) > 0
  );
}

/** One message follows a run as it goes. Its end is a new one, so that the phone rings. */
function tellRun(relaying: Relaying, run: Run, key: string): Outgoing[] {
  const progress = tell(relaying, runParts(run), { key: `progress:${run.id}`, sessionId: run.sessionId, most: 1 }).map(
    (each) => ({ ...each, key }),
  );
  const hasEnded = run.state === 'done' || run.state === 'failed';
  return [
    ...progress,
    ...(hasEnded ? tell(relaying, runParts(run), { key: `run:${run.id}`, sessionId: run.sessionId }) : []),
  ];
}

async function findTurn({ tx, chatId }: Relaying, which: ReturnType<typeof and>): Promise<ChatTurnRow | undefined> {
  const [turn] = await tx
    .select()
    .from(chatTurns)
    .where(and(eq(chatTurns.chatId, chatId), which))
    .orderBy(desc(chatTurns.position))
    .limit(1);
  return turn;
}

/** What a model reads on its way gets one message, and what it sent is always shown. */
async function tellResult(relaying: Relaying, data: EventData<'tool.result'>, key: string): Promise<Outgoing[]> {
  const turn = await findTurn(
    relaying,
    sql`${chatTurns.steps} @> ${JSON.stringify([{ calls: [{ id: data.callId }] }])}::text::jsonb`,
  );
  const byModel = !isChatCommand(turn?.text ?? '');
  const call = turn?.steps.flatMap(({ calls }) => calls).find(({ id }) => id === data.callId);
  if (call?.approval && call.approval.decision !== 'allow' && call.approval.decision !== 'always') return [];
  const sent = byModel && call && !call.approval && textSentBy(call);
  const { answer, asks = [], message, runId, sessionId } = data.result ?? {};
  const isDoubtful = message && !['queued', 'delivering', 'delivered'].includes(message.state);
  const unlisted = asks.length > MAX_CARDS && ({ style: 'own', text: `The newest ${MAX_CARDS} follow.` } as const);
  const parts = partsOf(sent && { style: 'code', text: maskSecrets(sent) }, ...resultParts(data), unlisted);
  return [
    ...tell(relaying, parts, {
      key: isDoubtful && !sent ? `message:${message.id}:${message.state}` : key,
      most: byModel && !sent ? 1 : MAX_MESSAGES,
      // A reply to a receipt goes where its message went. One to a diff or a screen is a question for the chat.
      sessionId: message || runId ? sessionId : undefined,
      alwaysLinks: false,
    }),
    ...(answer ? tellAnswer(relaying, answer, byModel ? undefined : `${key}:answer`) : []),
    ...asks.slice(0, MAX_CARDS).map(({ id }) => showAsk(id, `${key}:${id}`)),
  ];
}

/** A message's result says where it stood. After that, only bad news is told. */
async function tellMessage(relaying: Relaying, data: EventData<'message.state'>): Promise<Outgoing[]> {
  if (['queued', 'delivering', 'delivered'].includes(data.state)) return [];
  const message = await findMessage(relaying.tx, data.id);
  const parts = partsOf(message && { style: 'code', text: titleOf(maskSecrets(message.text)) }, {
    style: 'text',
    text: describeMessage(data),
  });
  return tell(relaying, parts, { key: `message:${data.id}:${data.state}`, sessionId: message?.sessionId });
}

/** A tap that was not answered ends with its turn. */
async function closeTaps(relaying: Relaying, turnId: string, key: string): Promise<Outgoing[]> {
  const calls = (await findTurn(relaying, eq(chatTurns.id, turnId)))?.steps.flatMap((step) => step.calls) ?? [];
  return calls.flatMap(({ approval }) =>
    approval && !approval.decision ? showTap(`${key}:${approval.id}`, relaying.chatId, approval.id) : [],
  );
}

/** What the chat app is to show of one event of its chat. */
export async function messagesFor(relaying: Relaying, { seq, type, data }: TimelineEvent): Promise<Outgoing[]> {
  const { tx, chatId } = relaying;
  const key = `${chatId}:${seq}`;
  const plain = (text: string): Outgoing[] => tell(relaying, partsOf({ style: 'text', text }), { key });
  switch (type) {
    case 'user.message': {
      const isFromHere = data.messageId && (await tx.$count(botUpdates, eq(botUpdates.id, data.messageId)));
      return isFromHere ? [] : plain(`You wrote in this chat from elsewhere: ${data.text}`);
    }
    case 'assistant.message':
      return tell(relaying, data.text === HELP ? helpParts(relaying.linked.bot.app) : proseParts(data.text), { key });
    case 'tool.result':
      return tellResult(relaying, data, key);
    case 'notice':
      return tell(relaying, proseParts(data.text), {
        key: data.code === 'session_reaped' ? `end:${data.sessionId}` : key,
        sessionId: data.sessionId,
      });
    case 'message.state':
      return tellMessage(relaying, data);
    case 'agent.answered':
      return !data.reply && (await hasErrorCard(relaying, data, seq)) ? [] : tellAnswer(relaying, data);
    case 'ask.state':
      return data.state === 'open' ? [showAsk(data.id)] : [];
    case 'run.state':
      return tellRun(relaying, data, key);
    case 'approval.requested':
    case 'approval.answered':
      return [showTap(key, chatId, data.id)];
    case 'agent.error':
      return plain(data.text);
    case 'turn.ended':
      return closeTaps(relaying, data.turnId, key);
    default:
      return [];
  }
}
