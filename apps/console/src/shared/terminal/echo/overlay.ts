import './overlay.css';
import type { Terminal } from '@xterm/xterm';
import { coloursOf } from '../colours.ts';
import type { Cell } from './lay-out.ts';
import type { Draw } from './predicted-echo.ts';

const percent = (part: number, whole: number): string => `${(100 * part) / whole}%`;

/** The style sheet draws the character, so the page has no text that could be found, selected or copied. */
function cellElement({ text, width, kind }: Cell): HTMLElement {
  const element = document.createElement('span');
  Object.assign(element.dataset, { text, kind });
  element.style.flexGrow = String(width);
  return element;
}

/** Draws predictions in an element of their own, over the screen of an xterm that is open. */
export function createOverlay(xterm: Terminal): Draw {
  const overlay = document.createElement('div');
  overlay.className = 'predicted-echo';
  overlay.ariaHidden = 'true';
  // The screen moves under it, as when a person scrolls back.
  const place = (): void => {
    const { baseY, cursorY, viewportY } = xterm.buffer.active;
    const row = baseY + cursorY - viewportY;
    overlay.style.top = percent(row, xterm.rows);
    overlay.style.display = row < xterm.rows ? '' : 'none';
  };
  xterm.onScroll(() => overlay.isConnected && !xterm.modes.synchronizedOutputMode && place());

  return (prediction) => {
    if (!prediction) return overlay.remove();
    const { column, cells } = prediction;
    const width = cells.reduce((sum, cell) => sum + cell.width, 0);
    overlay.replaceChildren(...cells.map(cellElement));
    Object.assign(overlay.style, {
      left: percent(column, xterm.cols),
      width: percent(width, xterm.cols),
      height: percent(1, xterm.rows),
      font: `${xterm.options.fontSize}px ${xterm.options.fontFamily}`,
    });
    // Halfway through a redraw, the last screen still shows, and the cursor may be anywhere.
    if (xterm.modes.synchronizedOutputMode) return;
    const { active } = xterm.buffer;
    const { text, background } = coloursOf(active.getLine(active.baseY + active.cursorY)?.getCell(active.cursorX - 1));
    overlay.style.setProperty('--echo-text', text);
    overlay.style.setProperty('--echo-bg', background);
    place();
    if (!overlay.isConnected) xterm.element?.querySelector('.xterm-screen')?.append(overlay);
  };
}
