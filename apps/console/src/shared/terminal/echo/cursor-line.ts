import type { IBufferCell, Terminal } from '@xterm/xterm';

/** The row that is being typed on, as text on each side of the cursor. */
export type CursorLine = { before: string; after: string; column: number; columns: number };

function isConcealed(cell: IBufferCell): boolean {
  const isOneColour = cell.getFgColorMode() === cell.getBgColorMode() && cell.getFgColor() === cell.getBgColor();
  return Boolean(cell.isInvisible()) || (isOneColour && !cell.isFgDefault());
}

/**
 * Undefined unless a line editor has the terminal, which it says by asking for bracketed paste. At other times the
 * kernel echoes, and a program can turn that off between two keys with no sign on the screen.
 */
export function readCursorLine({ buffer: { active }, modes, cols }: Terminal): CursorLine | undefined {
  const row = active.getLine(active.baseY + active.cursorY);
  const last = row?.getCell(active.cursorX - 1);
  if (!row || !modes.bracketedPasteMode || (last && isConcealed(last))) return undefined;
  return {
    before: row.translateToString(false, 0, active.cursorX),
    after: row.translateToString(false, active.cursorX, cols).trimEnd(),
    column: active.cursorX,
    columns: cols,
  };
}
