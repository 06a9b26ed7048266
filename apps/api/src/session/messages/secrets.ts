import { type MessageRow, messages } from '@farhand/db';
import { maskSecrets } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import type { LockedSession } from '../context.ts';

/** For this long a message is kept whole, for its machine and its sender. Everyone else gets it masked. */
export function maySendAgain({ state }: MessageRow): boolean {
  return state !== 'delivered' && state !== 'cancelled';
}

export async function eraseSecrets({ tx }: LockedSession, { id, text }: MessageRow): Promise<void> {
  const masked = maskSecrets(text);
  if (masked !== text) await tx.update(messages).set({ text: masked }).where(eq(messages.id, id));
}
