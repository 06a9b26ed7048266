import type { TurnRow, UndoMark } from '@farhand/db';
import type { RestoreTarget } from '@farhand/protocol';

export type MarkedTurn = Pick<TurnRow, 'id' | 'startedAt' | 'changes'>;

const marksOf = ({ changes }: MarkedTurn): UndoMark[] => changes?.undos ?? [];
const isUndone = (marks: UndoMark[]): boolean => marks.at(-1)?.undone ?? false;

function namesAllFiles(paths: string[], { changes }: MarkedTurn): boolean {
  return changes?.totals?.files === changes?.files.length && !changes?.files.some(({ path }) => !paths.includes(path));
}

/** Whether a restore leaves this turn undone, or undefined if it says nothing about that. */
function undoneAfter(turn: MarkedTurn, target: RestoreTarget, first: MarkedTurn | undefined): boolean | undefined {
  if (target.paths && !namesAllFiles(target.paths, turn)) return undefined;
  if (target.turn === turn.id) return true;
  const reversed = marksOf(turn).find(({ undo }) => undo === target.checkpoint);
  if (reversed) return !reversed.undone;
  if (!first) return undefined;
  // The folder goes back in time, so an earlier turn is as it was then.
  const then = first.startedAt.getTime();
  return turn.startedAt.getTime() >= then || isUndone(marksOf(turn).filter(({ lastTurnAt }) => lastTurnAt < then));
}

/** The ids of the turns that a restore has undone, and of those that it has brought back. */
export function effectOn(turns: MarkedTurn[], target: RestoreTarget): { undone: string[]; back: string[] } {
  const first = turns.find(({ id }) => id === target.beforeTurn);
  const becoming = (undone: boolean): string[] =>
    turns
      .filter((turn) => turn.changes?.totals?.files && isUndone(marksOf(turn)) !== undone)
      .filter((turn) => undoneAfter(turn, target, first) === undone)
      .map(({ id }) => id);
  return { undone: becoming(true), back: becoming(false) };
}
