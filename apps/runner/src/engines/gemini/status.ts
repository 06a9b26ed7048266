import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Activity } from '@farhand/protocol';
import type { SessionRecord, Signal } from '../../host/contract.ts';
import { ifPresent } from '../../os/files.ts';
import { asCount, asId, asString } from '../../transcripts/json.ts';
import { boxStatus } from '../box-status.ts';
import type { HookCall, HookMeaning, Observation, Status } from '../engine.ts';
import { isSwitching } from '../switching.ts';
import { readDialog } from './dialog.ts';
import { CHAT_HOOK, CLEAR_COMMAND, chatOf, nextMove } from './follow.ts';
import { BOX, showsWork } from './screen.ts';

const ACTIVITIES: Record<string, Activity> = { '◇': 'idle', '✦': 'working', '⏲': 'working', '✋': 'waiting' };
/** With its title turned off or plain, what its screen shows is journaled under this name. */
const SCREEN_HOOK = 'screen';

export const SIGNALS: Signal[] = [
  { name: 'title', codes: [0, 2], pattern: `^([${Object.keys(ACTIVITIES).join('')}])` },
  // Its title always ends with the folder in brackets, and is emptied while it restarts.
  { name: 'started', codes: [0, 2], pattern: String.raw`(\)|^$)` },
];

/** Its box and title come before its start-up dialogs do. Its transcript is begun after them. */
function readyAt(seen: Observation): number | undefined {
  const [started, chat] = [seen.hooks.get('started'), chatOf(seen)];
  const isRestarting = started?.payload.value === '';
  if (!chat || isRestarting || isSwitching(seen, CLEAR_COMMAND, seen.hooks.get(CHAT_HOOK)?.at)) return undefined;
  return Math.max(started?.at ?? 0, statSync(chat).birthtimeMs);
}

export function readStatus(seen: Observation): Status {
  const [title, works] = [seen.hooks.get('title')?.payload.value, showsWork(seen)];
  const shown = works === undefined ? 'unknown' : works ? 'working' : 'idle';
  const said = ACTIVITIES[String(title)] ?? shown;
  // At its dialog about a used-up quota, its title still says that it works.
  const activity = said === 'waiting' || readDialog(seen) ? 'waiting' : said;
  return boxStatus(seen, BOX, { activity, readyAt: readyAt(seen) });
}

export function findings(seen: Observation): Record<string, HookCall['payload'] | undefined> {
  const chat = seen.hooks.has('title') ? undefined : chatOf(seen);
  const isIdle = chat && showsWork(seen) === false;
  // The size makes it news again after a turn that came and went between two looks.
  const screen = chat ? { idleAtSize: isIdle ? ifPresent(() => statSync(chat).size) : null } : undefined;
  return { [SCREEN_HOOK]: screen, [CHAT_HOOK]: nextMove(seen) };
}

export function readHook({ name, payload }: HookCall, { conversationId, engineHome = '' }: SessionRecord): HookMeaning {
  if (name === 'title') return { inTurn: ACTIVITIES[String(payload.value)] !== 'idle' };
  if (name === CHAT_HOOK) {
    const [id, cause, since] = [asId(payload.id), asString(payload.cause), asCount(payload.since)];
    return { binding: { conversationId: id, file: join(engineHome, id), cause, hasHistory: true, since } };
  }
  if ((name !== 'started' && name !== SCREEN_HOOK) || !conversationId) return {};
  const binding = { conversationId, file: join(engineHome, conversationId), cause: 'startup', hasHistory: false };
  const inTurn = name === SCREEN_HOOK ? payload.idleAtSize === null : undefined;
  return { binding: { ...binding, onlyFirst: true }, inTurn };
}
