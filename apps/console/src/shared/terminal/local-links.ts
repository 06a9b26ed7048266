import type { IBufferCellPosition, Terminal } from '@xterm/xterm';
import { findLocalAddresses } from '../previews/local-addresses.ts';

/** How far a wrapped line is followed each way. */
const MAX_WRAPPED_ROWS = 50;

/** The whole line that a row is part of, and the cell of each UTF-16 unit in it. Rows and cells count from 1. */
function lineAround({ buffer: { active }, cols }: Terminal, row: number): [string, IBufferCellPosition[]] {
  const continues = (y: number): boolean => Math.abs(y - row) < MAX_WRAPPED_ROWS && !!active.getLine(y - 1)?.isWrapped;
  let y = row;
  while (continues(y)) y--;
  let text = '';
  const cells: IBufferCellPosition[] = [];
  do {
    const line = active.getLine(y - 1);
    for (let x = 1; x <= cols; x++) {
      const cell = line?.getCell(x - 1);
      if (cell?.getWidth()) text += cell.getChars() || ' ';
      while (cells.length < text.length) cells.push({ x, y });
    }
  } while (++y <= row || continues(y));
  return [text, cells];
}

/** Makes each `localhost` address on the screen, and each one behind a program's hyperlink, call `open`. */
export function linkLocalAddresses(xterm: Terminal, open: (address: string) => void): void {
  // The right button is for the menu, and the end of a drag for the selection.
  const isTap = ({ button }: MouseEvent): boolean => button !== 2 && !xterm.hasSelection();
  xterm.registerLinkProvider({
    provideLinks(row, provide) {
      const [text, cells] = lineAround(xterm, row);
      provide(
        findLocalAddresses(text).map(({ start, end, address }) => ({
          text: address,
          range: { start: cells[start] as IBufferCellPosition, end: cells[end - 1] as IBufferCellPosition },
          activate: (event) => isTap(event) && open(address),
        })),
      );
    },
  });
  xterm.options.linkHandler = {
    activate(event, address) {
      if (!isTap(event)) return;
      if (findLocalAddresses(address)[0]?.start === 0) open(address);
      // The text of a hyperlink can say anything.
      else if (confirm(`Open ${address}?`)) window.open(address, '_blank', 'noopener');
    },
  };
}
