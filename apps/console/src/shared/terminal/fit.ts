import { MAX_TERMINAL_COLS, MAX_TERMINAL_ROWS, type TerminalSize } from '@farhand/protocol';
import type { Terminal } from '@xterm/xterm';

export const FONT_PX = 13;
/** Smaller cannot be read, so past this the frame scrolls. */
const SMALLEST_FONT_PX = 9;
const FONT_STEP_PX = 0.25;
const SCROLLBAR_PX = 14;

const clamp = (value: number, least: number, most: number): number =>
  Math.min(Math.max(Math.floor(value), least), most);

/**
 * Shows the session's own grid whole, by shrinking the font and never by rewrapping it.
 * Returns the grid that would fill `frame` at the full font size.
 */
export function fit(xterm: Terminal, frame: HTMLElement): TerminalSize | undefined {
  const screen = frame.querySelector<HTMLElement>('.xterm-screen');
  if (!screen?.offsetWidth) return undefined;
  const width = frame.offsetWidth - SCROLLBAR_PX;
  const height = frame.offsetHeight;

  let size = FONT_PX;
  xterm.options.fontSize = size;
  const wanted = {
    cols: clamp((width * xterm.cols) / screen.offsetWidth, 2, MAX_TERMINAL_COLS),
    rows: clamp((height * xterm.rows) / screen.offsetHeight, 1, MAX_TERMINAL_ROWS),
  };
  // Cells are rounded to device pixels, so each size is measured and not worked out. One pixel is that rounding.
  while (size > SMALLEST_FONT_PX && (screen.offsetWidth > width + 1 || screen.offsetHeight > height + 1)) {
    size -= FONT_STEP_PX;
    xterm.options.fontSize = size;
  }
  return wanted;
}
