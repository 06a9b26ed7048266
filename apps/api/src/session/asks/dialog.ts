import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { type AskRow, asks, preparedRows } from '@farhand/db';
import { choicesFor, findChoice, mapStrings, maskAll, type SessionStatus, storable } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { choicesOf } from '../../fleet/repos/find.ts';
import type { LockedSession } from '../context.ts';
import { changeAsk, openAsk } from './store.ts';

const UNREAD_TITLE = 'Waiting at a dialog in its terminal';

const findDialog = preparedRows(asks, ({ id }) => sql`session_id = ${id} and state = 'open' and kind = 'dialog'`);

/** It leaves out the options that the machine's owner does not allow. */
async function cardOf(
  { tx, row }: LockedSession,
  { screen, list }: NonNullable<SessionStatus['dialog']>,
): Promise<Pick<AskRow, 'title' | 'detail'>> {
  if (!list) return { title: UNREAD_TITLE, detail: { screen } };
  const { models, modes } = choicesFor(await choicesOf(tx, row.repoId), row.engine);
  const options = list.options
    .filter(({ mode, model }) => (!mode || findChoice(modes, mode)) && (!model || findChoice(models, model)))
    .map(({ label }) => label);
  const { id: dialogId, title, text, plan } = list;
  return { title: title || UNREAD_TITLE, detail: { screen, dialogId, text, options, ...(plan && { plan }) } };
}

/** A session has at most one open dialog. Its card follows the screen, and another list gets another card. */
export async function recordDialog(
  session: LockedSession,
  { dialog, chosen }: Pick<SessionStatus, 'dialog' | 'chosen'>,
): Promise<void> {
  const [ask] = await findDialog(session.tx, { id: session.id });
  const card = dialog && mapStrings(maskAll(await cardOf(session, dialog)), storable);
  if (ask && chosen?.askId === ask.id) {
    await changeAsk(session, ask, {
      state: 'answered',
      answer: { option: chosen.option },
      answeredBy: chosen.answeredBy,
    });
  } else if (ask && card && (!ask.detail.dialogId || ask.detail.dialogId === card.detail.dialogId)) {
    if (!isDeepStrictEqual(ask.detail, card.detail)) await changeAsk(session, ask, card);
    return;
  } else if (ask) {
    const note = `The dialog has ${card?.title === ask.title ? 'changed' : 'closed'} in the terminal.`;
    await changeAsk(session, ask, { state: 'answered', note });
  }
  if (card) await openAsk(session, { id: randomUUID(), kind: 'dialog', ...card });
}
