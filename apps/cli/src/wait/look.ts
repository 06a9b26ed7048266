import { describeMessage, didNotEnter, type Message, type Session, shortId, type Turn } from '@farhand/protocol';
import type { Client } from '../client/client.ts';
import { describeEnd, describeOutcome } from '../sessions/words.ts';
import { eventsFromMessage, readAfterCommand } from './after-command.ts';

export interface Sent {
  sessionId: string;
  messageId: string;
  /** It may be one of the engine's own commands, which need not begin a turn. */
  isCommand: boolean;
}

export interface Look {
  session: Session;
  message: Message;
  turn?: Turn;
  /** Set once there is nothing more to wait for. */
  result?: { reply: string | null; failure?: string };
}

function turnOf(client: Client, { sessionId: id }: Sent, turnId?: string | null): Promise<Turn> | undefined {
  return turnId ? client.call('GET /v1/sessions/{id}/turns/{turnId}', { id, turnId }) : undefined;
}

function resultOf(turn: Turn): Look['result'] {
  const { outcome, error, reply } = turn;
  if (outcome === null) return undefined;
  return { reply, failure: outcome === 'completed' ? undefined : `The turn ${describeOutcome({ outcome, error })}` };
}

type Progress = Pick<Look, 'turn' | 'result'>;

/** A command that was sent into another's turn is tied to that turn, and has no part in its reply. */
async function followCommand(client: Client, sent: Sent, message: Message, isAtRest: boolean): Promise<Progress> {
  const tied = await turnOf(client, sent, message.turnId);
  if (tied && (tied.messageId ? tied.messageId === message.id : tied.prompt === message.text))
    return { turn: tied, result: resultOf(tied) };
  const after = readAfterCommand(await eventsFromMessage(client, sent.sessionId, sent.messageId));
  const turn = await turnOf(client, sent, after.turnId);
  if (turn) return { turn, result: resultOf(turn) };
  if (!after.isOver && !isAtRest) return {};
  const output = after.output.join('\n') || null;
  return { result: after.isError ? { reply: null, failure: `The command failed: ${output}` } : { reply: output } };
}

async function follow(client: Client, sent: Sent, message: Message, isAtRest: boolean): Promise<Progress> {
  const name = `session ${shortId(sent.sessionId)}`;
  const failed = (failure: string): Progress => ({ result: { reply: null, failure } });
  // A message that is unconfirmed may still be proved while the agent works.
  if (didNotEnter(message) || (message.state === 'unconfirmed' && isAtRest))
    return failed(describeMessage(message, name));
  if (message.state !== 'delivered') return {};
  if (sent.isCommand) return followCommand(client, sent, message, isAtRest);
  const turn = await turnOf(client, sent, message.turnId);
  if (turn) return { turn, result: resultOf(turn) };
  return isAtRest
    ? failed(`The message entered ${name}, but began no turn. See \`farhand logs ${shortId(sent.sessionId)}\`.`)
    : {};
}

/** Where a message stands. `hasRested` says whether the session has done nothing for a while since the message changed. */
export async function look(
  client: Client,
  sent: Sent,
  hasRested: (session: Session, message: Message) => boolean,
): Promise<Look> {
  const { sessionId: id, messageId } = sent;
  // The session comes first, so that all else that is read is at least as new as its end.
  const before = await client.call('GET /v1/sessions/{id}', { id });
  const message = await client.call('GET /v1/sessions/{id}/messages/{messageId}', { id, messageId });
  const { turn, result } = await follow(client, sent, message, hasRested(before, message) || before.state === 'ended');
  if (!result?.failure) return { session: before, message, turn, result };
  const session = await client.call('GET /v1/sessions/{id}', { id });
  const failure = session.state === 'ended' ? `${result.failure} ${describeEnd(session)}` : result.failure;
  return { session, message, turn, result: { ...result, failure } };
}
