import type { TurnRow, UndoMark } from '@farhand/db';
import type { RestoreDone } from '@farhand/protocol';

export type MarkedTurn = Pick<TurnRow, 'id' | 'startedAt' | 'changes'>;

/** Undefined if the turn does not list them all. */
function pathsOf({ changes }: MarkedTurn): string[] | undefined {
  return changes?.totals?.files === changes?.files.length ? changes?.files.map(({ path }) => path) : undefined;
}

function mayHaveChanged(turn: MarkedTurn, paths: string[]): boolean {
  const isNamed = (own: string): boolean =>
    paths.some((path) => own === path || own.startsWith(path.replace(/\/?$/, '/')));
  return pathsOf(turn)?.some(isNamed) ?? paths.length > 0;
}

function namesAllFiles(turn: MarkedTurn, paths: string[]): boolean {
  const renamed = turn.changes?.files.filter(({ status }) => status === 'renamed').length ?? 0;
  const own = pathsOf(turn);
  return own !== undefined && paths.length >= own.length + renamed && own.every((path) => paths.includes(path));
}

/** Undefined if the restore does not bear on the turn. `first` is the turn that it goes back to. */
function undoneAtAfter(turn: MarkedTurn, done: RestoreDone, first: MarkedTurn | undefined): number | null | undefined {
  const { target, files, unlisted, leftAlone, at } = done;
  const mark = turn.changes?.undo;
  if (first && turn.startedAt >= first.startedAt) {
    const isTarget = turn === first || (target.beforeTurn && turn.startedAt.getTime() <= at);
    const isWhole = (!target.paths || namesAllFiles(turn, target.paths)) && !mayHaveChanged(turn, leftAlone);
    // Going back to before a turn never brings its changes back.
    return isTarget && isWhole ? at : undefined;
  }
  if (!mark) return undefined;
  if (target.checkpoint === mark.restore && !target.paths) return mark.before;
  const paths = files.map(({ path }) => path);
  return unlisted > 0 || mayHaveChanged(turn, paths) ? null : undefined;
}

/**
 * The new marks of the turns that a restore bears on. Any restore that writes a file of an undone turn may have brought
 * its changes back, so the turn no longer counts as undone. None does after one that `isOvertaken` by a later restore.
 */
export function marksAfter<Turn extends MarkedTurn>(
  turns: Turn[],
  done: RestoreDone,
  isOvertaken: boolean,
): [Turn, UndoMark][] {
  const first = turns.find(({ id }) => id === (done.target.turn ?? done.target.beforeTurn));
  return turns.flatMap((turn): [Turn, UndoMark][] => {
    const undoneAt = turn.changes?.totals?.files ? undoneAtAfter(turn, done, first) : undefined;
    if (undoneAt === undefined) return [];
    const before = turn.changes?.undo?.undoneAt ?? null;
    return [[turn, { restore: done.undo, undoneAt: isOvertaken ? null : undoneAt, before }]];
  });
}
