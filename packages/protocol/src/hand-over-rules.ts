import type { EngineChoices, EngineInfo } from './engines.ts';
import type { Session } from './sessions.ts';
import { shortId } from './short-id.ts';

/** What follows a brief, unless the person writes a first message. */
export const GO_ON_PROMPT = 'Go on with whatever is unfinished. If nothing is, say so in one line and wait for me.';

/** Every engine has this name for the mode that changes nothing. */
export const PLAN_MODE = 'plan';

/** Unless another is chosen. An agent that cannot only plan asks first, since the repo's default may be looser. */
export function modeAfterHandOver(
  before: string | null | undefined,
  { modes, askFirst }: EngineChoices,
): string | undefined {
  if (before !== PLAN_MODE) return undefined;
  return modes.includes(PLAN_MODE) ? PLAN_MODE : askFirst;
}

/** A watch has no process to stop, and a shell may be running a server. An engine that was removed may be an agent. */
export function outlivesHandOver(
  { state, engine, watching }: Pick<Session, 'state' | 'engine' | 'watching'>,
  engines: EngineInfo[],
): boolean {
  return state !== 'ended' && (watching || engines.some(({ name, agent }) => name === engine && !agent));
}

export function isInTurn({ state, activity }: Pick<Session, 'state' | 'activity'>): boolean {
  return state === 'live' && (activity === 'working' || activity === 'waiting');
}

/** "resumed as 1a2b3c4d" or "handed over to 1a2b3c4d". */
export function describeSuccession({ handedOver }: Pick<Session, 'handedOver'>, successorId: string): string {
  return `${handedOver ? 'handed over to' : 'resumed as'} ${shortId(successorId)}`;
}

export function handOverCommand(sessionId: string): string {
  return `farhand session hand-over ${shortId(sessionId)} --engine AGENT`;
}
