import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, maskSecrets, storable } from '@farhand/protocol';
import type { DraftReader, Engine, Observation } from '../engines/engine.ts';
import type { HostClient } from '../host/client.ts';
import { maskRows } from '../host/drivers/pty/mask-screen.ts';
import { withoutWhitespace } from '../timeline/delivery-tracker.ts';
import type { History } from './history.ts';

/** Long enough for the longest message, a few rows at a time. */
const ERASE_LIMIT_MS = 30_000;
/** Keys that draw nothing for this long have had no effect. */
const REDRAW_LIMIT_MS = 2000;
const REDRAW_POLL_MS = 15;
const ECHO_WAIT_MS = 1000;

/** What reading and erasing a draft need of a session. */
interface DraftSession extends Pick<HostClient, 'request'> {
  engine: Engine;
  history(): History;
  observe(): Promise<Observation | undefined>;
  screen(waitMs: number): Promise<unknown>;
}

/**
 * Whether the box holds the last message and nothing of a person's. An engine puts a prompt back
 * when a hook blocks it or Esc comes early, and typing that stopped short leaves its start there.
 */
export function holdsLastMessage(session: DraftSession, seen: Observation): boolean {
  const [draft, { lastMessage }] = [session.engine.inputBox?.read(seen), session.history()];
  if (!draft || !lastMessage || seen.state.halfTyped || seen.state.typing) return false;
  const [shown, sent] = [withoutWhitespace(draft.text), withoutWhitespace(lastMessage.typed ?? lastMessage.text)];
  return draft.partial || lastMessage.refused ? sent.includes(shown) : sent === shown;
}

async function afterRedraw(session: DraftSession, box: DraftReader, before: Observation): Promise<Observation> {
  const drawn = ({ state }: Observation): string => JSON.stringify(state.rows.map(({ text }) => text));
  for (;;) {
    await sleep(REDRAW_POLL_MS);
    const seen = (await session.observe()) ?? before;
    if (!box.read(seen) || drawn(seen) !== drawn(before) || seen.now - before.now > REDRAW_LIMIT_MS) return seen;
  }
}

/** Empties the box as it stood in `first`. False if a person pressed a key meanwhile, or it would not empty. */
export async function eraseDraft(session: DraftSession, first: Observation): Promise<boolean> {
  const box = session.engine.inputBox;
  for (let seen = first; box?.read(seen); seen = await afterRedraw(session, box, seen)) {
    if (seen.now - first.now > ERASE_LIMIT_MS || session.engine.status(seen).hold === 'dialog') return false;
    const { taken } = await session.request('erase', { keys: box.eraseKeys, keyAt: first.state.keyAt });
    if (!taken) return false;
  }
  return true;
}

/** The journal has the draft before the first key erases any of it. */
export async function saveAndErase(session: DraftSession): Promise<string> {
  const { inputBox, label } = session.engine;
  if (!inputBox) {
    throw new Failure('unsupported_engine', `Farhand cannot read a draft in ${label}. Clear it in the terminal.`);
  }
  await session.screen(ECHO_WAIT_MS);
  const seen = await session.observe();
  const draft = seen && !seen.state.typing && inputBox.read(seen);
  if (!seen || !draft) return '';
  const own = holdsLastMessage(session, seen) ? session.history().lastMessage?.text : undefined;
  if (draft.partial && own === undefined) {
    const cause = 'Part of the draft is scrolled out of sight or folded into a paste, so it cannot be saved';
    throw new Failure('conflict', `${cause} and was left alone. Send or clear it in the terminal.`);
  }
  const columns = Math.max(...seen.state.rows.map((row) => row.text.length));
  const text = storable(own === undefined ? maskRows(draft.text, columns) : maskSecrets(own));
  if (text) await session.request('notice', { code: 'draft_saved', text });
  if (await eraseDraft(session, seen)) return text;
  throw new Failure('conflict', 'The draft is saved on the timeline, but the terminal is in use. Clear it there.');
}
