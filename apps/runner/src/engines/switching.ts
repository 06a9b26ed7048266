import { elapsed } from '../os/elapsed.ts';
import type { Observation } from './engine.ts';

/** A command that fails, such as a resume of an unknown id, names no new conversation. */
const SWITCH_LIMIT_MS = 10_000;

/** Farhand has typed a command that changes the conversation, and the next one was last named before that. */
export function isSwitching({ lastMessage, state, now }: Observation, command: RegExp, namedAt = 0): boolean {
  if (!lastMessage?.command || lastMessage.refused || !command.test(lastMessage.text)) return false;
  return lastMessage.at > Math.max(namedAt, state.keyAt) && elapsed(now, lastMessage.at) < SWITCH_LIMIT_MS;
}
