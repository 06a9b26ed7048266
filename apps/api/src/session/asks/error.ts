import { randomUUID } from 'node:crypto';
import type { TurnError } from '@farhand/protocol';
import type { LockedSession } from '../context.ts';
import { changeAsk, openAsk, openAsksOf } from './store.ts';

const TITLES: Record<TurnError['kind'], string> = {
  usage_limit: 'The usage limit is reached',
  rate_limit: 'The model is rate limited',
  auth: 'The agent must sign in again',
  billing: "The agent's account has a billing problem",
  other: 'The turn failed',
};

export function openErrorAsk(session: LockedSession, turnId: string, error: TurnError): Promise<void> {
  return openAsk(session, { id: randomUUID(), kind: 'error', title: TITLES[error.kind], detail: { turnId, error } });
}

export async function closeErrorAsk(session: LockedSession): Promise<void> {
  for (const ask of await openAsksOf(session, ['error']))
    await changeAsk(session, ask, { state: 'cancelled', note: 'Another turn has begun.' });
}

/** Tells whoever reads the error's card that something will try again by itself then, or with undefined that nothing will. */
export async function noteContinuesAt(session: LockedSession, at: Date | undefined): Promise<void> {
  const continuesAt = at?.toISOString();
  for (const ask of await openAsksOf(session, ['error']))
    if (ask.detail.continuesAt !== continuesAt)
      await changeAsk(session, ask, { detail: { ...ask.detail, continuesAt } });
}
