import { setTimeout as sleep } from 'node:timers/promises';
import { describeMessage, Failure, isTask, type Message, type Session, shortId } from '@farhand/protocol';
import type { Client } from '../client/client.ts';
import { throughOutage } from '../client/outage.ts';
import { markSeen } from '../sessions/seen.ts';
import { type JsonOption, oneLine, plainText, print } from '../terminal/print.ts';
import { type Look, look, type Sent } from './look.ts';

export const WAIT_HELP = "wait for the turn, print the agent's reply, and exit with 1 unless the turn completed";

const FIRST_POLL_MS = 100;
const MAX_POLL_MS = 1000;
/** An engine that has been idle this long has recorded all that a message led to. */
const REST_MS = 3000;

/** Whether an engine could take this as its own command, when a person sends it. */
export function mayBeCommand(text: string): boolean {
  return /^\s*(!|\/[^\s/]+(\s|$))/.test(text);
}

/** Gives a function that is told of each look, and says whether the session has been idle for `REST_MS`. */
function restTimer(): (session: Session, message: Message) => boolean {
  let rest: { since: number; state: string } | undefined;
  return ({ activity, hold }, { state }) => {
    if (activity !== 'idle' || (hold && hold !== 'draft')) rest = undefined;
    else if (rest?.state !== state) rest = { since: performance.now(), state };
    return rest !== undefined && performance.now() - rest.since >= REST_MS;
  };
}

/** Why the wait may be long, in lines for a person. */
async function obstacles(client: Client, { session, message }: Look): Promise<string[]> {
  const { id: sessionId, connectivity, runnerName, needsYou, activity } = session;
  if (connectivity !== 'online')
    return [`The runner on ${runnerName} is ${connectivity}. Waiting for it to come back.`];
  const isHeld = message.waitingFor && message.waitingFor !== 'starting';
  const queued = isHeld ? [describeMessage(message, `session ${shortId(sessionId)}`)] : [];
  const asks = needsYou ? await client.list('GET /v1/asks', { query: { sessionId, state: 'open' } }) : [];
  const blocking = asks
    .filter(({ kind }) => kind !== 'error' && !isTask({ kind }))
    .map(({ id, title }) => `The agent waits for a person: "${title}". See \`farhand inbox show ${shortId(id)}\`.`);
  const unread = `The agent waits for a person. See \`farhand read ${shortId(sessionId)}\`.`;
  return [...queued, ...(blocking.length === 0 && activity === 'waiting' ? [unread] : blocking)];
}

async function untilOver(client: Client, sent: Sent): Promise<Look & Required<Pick<Look, 'result'>>> {
  const hasRested = restTimer();
  let said: string[] = [];
  for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(1.5 * pollMs, MAX_POLL_MS)) {
    const { result, ...seen } = await throughOutage(() => look(client, sent, hasRested));
    if (result) return { ...seen, result };
    const lines = await throughOutage(() => obstacles(client, seen));
    for (const line of lines) if (!said.includes(line)) console.error(oneLine(line));
    said = lines;
    await sleep(pollMs);
  }
}

/** Prints what came of a message, and fails with the cause unless that went well. */
export async function waitForReply(client: Client, sent: Sent, options: JsonOption): Promise<void> {
  const { sessionId, messageId } = sent;
  const { message, turn, result } = await untilOver(client, sent).catch((cause: unknown) => {
    if (!(cause instanceof Failure)) throw cause;
    const isGone = cause.code === 'not_found';
    const why = isGone ? 'It was deleted, or is no longer shared with you.' : cause.message;
    throw new Failure(cause.code, `What came of the message to ${shortId(sessionId)} is unknown. ${why}`, { cause });
  });
  const { reply, failure } = result;
  const { id: turnId = null, outcome = null, error = null } = turn ?? {};
  const whole = { sessionId, messageId, state: message.state, turnId, outcome, error, reply };
  if (reply !== null || options.json) print(options, whole, plainText(reply ?? ''));
  if (turn) await markSeen(client, sessionId);
  if (failure) throw new Failure('conflict', failure);
  if (!turn) console.error('The command entered, and began no turn.');
}
