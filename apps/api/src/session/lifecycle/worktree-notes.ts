import { maskSecrets } from '@farhand/protocol';
import type { LockedSession } from '../context.ts';

/** Puts on the timeline what the machine said as it prepared a worktree, such as that the base could not be fetched. */
export async function appendWorktreeNotes(session: LockedSession, notes: string[]): Promise<void> {
  for (const note of notes)
    await session.append({ type: 'notice', data: { code: 'worktree_warning', text: maskSecrets(note) } });
}
