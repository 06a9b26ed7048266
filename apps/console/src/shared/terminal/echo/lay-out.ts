import type { CursorLine } from './cursor-line.ts';
import { BACKSPACE, widthOf } from './keys.ts';

/** `typed` is a character that awaits its echo. `rest` is text that it pushes along, or a blank over what is erased. */
export type Cell = { text: string; width: number; kind: 'typed' | 'cursor' | 'rest' };

type Editing = { start: number; movesRest: boolean };

const BLANK: Cell = { text: ' ', width: 1, kind: 'rest' };

const total = (cells: Cell[]): number => cells.reduce((sum, { width }) => sum + width, 0);

/** Undefined if the width of any character is not known. */
function cellsOf(text: string): Cell[] | undefined {
  const cells = [...text].map((character): Cell => ({ ...BLANK, text: character, width: widthOf(character) ?? 0 }));
  return cells.every(({ width }) => width > 0) ? cells : undefined;
}

/**
 * The cells that `keys` change on a line. It stops at the first key whose effect is not certain: one that is no plain
 * character, that would erase what came before `start`, or that reaches the row's end, where each program wraps its own way.
 */
export function layOut(
  line: CursorLine,
  keys: string[],
  { start, movesRest }: Editing,
): { column: number; cells: Cell[] } | undefined {
  const erasable = [...line.before.slice(start)];
  const typed: Cell[] = [];
  let { column } = line;
  let applied = 0;
  for (const key of keys) {
    if (key !== BACKSPACE) {
      const width = widthOf(key);
      if (!width || column + total(typed) + width >= line.columns) break;
      typed.push({ text: key, width, kind: 'typed' });
    } else if (!typed.pop()) {
      const width = widthOf(erasable.pop() ?? '');
      if (!width) break;
      column -= width;
    }
    applied++;
  }
  if (applied === 0) return undefined;

  const rest = (movesRest && cellsOf(line.after)) || [];
  const [atCursor = BLANK, ...afterCursor] = rest;
  const cells: Cell[] = [...typed, { ...atCursor, kind: 'cursor' }, ...afterCursor];
  // The real cursor is covered too.
  const oldEnd = line.column + Math.max(total(rest), 1);
  while (column + total(cells) < oldEnd) cells.push(BLANK);
  while (column + total(cells) > line.columns) cells.pop();
  return { column, cells };
}
