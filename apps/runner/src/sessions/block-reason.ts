import { Failure, maskSecrets, storable } from '@farhand/protocol';
import type { Derived } from '../timeline/derive.ts';
import type { Session } from './session.ts';

const DRAW_WAIT_MS = 1000;
const REASON_CHARACTERS = 1000;

/** Gives the last message, if a hook has just blocked it, the reason that its engine shows only on the screen. */
export async function addBlockReason(session: Session, { events, progress: { blocked } }: Derived): Promise<void> {
  const read = session.engine.record?.blockReason;
  if (!read || !blocked) return;
  const { lastMessage } = session.history();
  const outcome = events.filter((event) => event.type === 'message.state').at(-1)?.data;
  if (!lastMessage || outcome?.id !== lastMessage.id || outcome.reason !== blocked.reason) return;
  try {
    const shown = read((await session.screen(DRAW_WAIT_MS)).text);
    // After a person's keys, the latest prompt on the screen may be theirs.
    if (!shown || (await session.ask('state', {})).keyAt > lastMessage.at) return;
    const line = maskSecrets(shown).replace(/\s+/g, ' ').trim();
    outcome.reason = `A hook blocked the prompt: ${storable(line.slice(0, REASON_CHARACTERS))}`;
  } catch (error) {
    // With no host to ask, the message still comes back, with the general reason.
    if (!(error instanceof Failure)) throw error;
  }
}
