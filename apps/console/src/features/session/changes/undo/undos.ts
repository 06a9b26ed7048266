import type { ChangedFile, RestoreTarget } from '@farhand/protocol';
import { type ChangesView, turnOf } from '../views.ts';

/** Something that can be put back, and the words that its dialog uses for it. */
export type Undo = { target: RestoreTarget; title: string; description: string; action: string };

export const undoTurn = (turn: string): Undo => ({
  target: { turn },
  title: 'Undo this turn',
  description: 'Takes back what this turn changed, and keeps what came after.',
  action: 'Undo',
});

export const undoSince = (beforeTurn: string): Undo => ({
  target: { beforeTurn },
  title: 'Undo all since this turn',
  description: 'Puts every file back as it was before this turn.',
  action: 'Undo',
});

export const reverse = (checkpoint: string): Undo => ({
  target: { checkpoint },
  title: 'Reverse the undo',
  description: 'Brings back what was there before these files were put back.',
  action: 'Reverse',
});

/** Takes back what this view shows of one file. */
export function discard(view: ChangesView, { path, oldPath }: ChangedFile): Undo {
  const paths = oldPath ? [path, oldPath] : [path];
  const words = { title: `Discard the changes to ${path}`, action: 'Discard' };
  const turn = turnOf(view);
  if (turn) return { ...words, target: { turn, paths }, description: 'Takes back what this turn changed in it.' };
  if (view === 'uncommitted')
    return { ...words, target: { scope: view, paths }, description: 'Puts it back as it was last committed.' };
  return {
    ...words,
    target: { scope: 'session', paths },
    description: 'Puts it back as it was before all these changes.',
  };
}
