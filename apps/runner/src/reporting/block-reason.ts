import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, storable } from '@farhand/protocol';
import type { Session } from '../sessions/session.ts';
import type { Derived } from '../timeline/derive.ts';

/** The record can be ahead of the screen. */
const DRAW_LIMIT_MS = 3000;
const POLL_MS = 100;
const REASON_CHARACTERS = 1000;

/** Gives the last message, if a hook has just blocked it, the reason that its engine shows only on the screen. */
export async function addBlockReason(session: Session, { events, progress: { blocked } }: Derived): Promise<void> {
  const read = session.engine.record?.blockReason;
  if (!read || !blocked) return;
  const { lastMessage } = session.history();
  const outcome = events.filter((event) => event.type === 'message.state').at(-1)?.data;
  if (!lastMessage || outcome?.id !== lastMessage.id || outcome.reason !== blocked.reason) return;
  try {
    const deadline = performance.now() + DRAW_LIMIT_MS;
    let shown: string | undefined;
    while (!shown && performance.now() < deadline) {
      await sleep(POLL_MS);
      shown = read((await session.screen(0)).text);
    }
    // After a person's keys, the latest prompt on the screen may be theirs.
    if (!shown || (await session.request('state', {})).keyAt > lastMessage.at) return;
    const line = shown.replace(/\s+/g, ' ').trim();
    outcome.reason = `A hook blocked the prompt: ${storable(line.slice(0, REASON_CHARACTERS))}`;
  } catch (error) {
    // With no host to ask, the message still comes back, with the general reason.
    if (!(error instanceof Failure)) throw error;
  }
}
