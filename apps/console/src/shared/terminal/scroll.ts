import type { Terminal } from '@xterm/xterm';

function rowHeight(xterm: Terminal, frame: HTMLElement): number {
  return (frame.querySelector<HTMLElement>('.xterm-screen')?.offsetHeight ?? 0) / xterm.rows;
}

/** Whether the frame itself has more to show in that direction. A positive number is down. */
function hasMore({ scrollTop, scrollHeight, clientHeight }: HTMLElement, by: number): boolean {
  return by < 0 ? scrollTop > 0 : scrollTop + clientHeight < scrollHeight - 1;
}

/** Where the grid is taller than its frame, brings its last line of text into view. */
export function showEnd(xterm: Terminal, frame: HTMLElement): void {
  const { active } = xterm.buffer;
  let rows = xterm.rows;
  while (rows > 1 && !active.getLine(active.baseY + rows - 1)?.translateToString(true)) rows--;
  frame.scrollTop = rows * rowHeight(xterm, frame) - frame.clientHeight;
}

/**
 * xterm takes every turn of the wheel for its own scrollback, and takes no notice of a finger. So the frame scrolls
 * first, as far as it can, and after that both scroll the terminal.
 */
export function keepScrollable(xterm: Terminal, frame: HTMLElement, signal: AbortSignal): void {
  function onWheel(event: WheelEvent): void {
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.isTrusted && (isSideways || hasMore(frame, event.deltaY))) event.stopPropagation();
  }

  let lastY = 0;
  function onTouchMove({ touches, target }: TouchEvent): void {
    const [touch] = touches;
    if (!touch || touches.length > 1) return;
    const height = rowHeight(xterm, frame);
    const rows = Math.trunc((lastY - touch.clientY) / height);
    lastY -= rows * height;
    if (rows === 0 || hasMore(frame, rows)) return;
    if (xterm.modes.mouseTrackingMode === 'none') xterm.scrollLines(rows);
    else {
      // A program that follows the mouse keeps its own scrollback.
      const { clientX, clientY } = touch;
      const wheel = { deltaY: rows, deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY, bubbles: true };
      target?.dispatchEvent(new WheelEvent('wheel', wheel));
    }
  }

  function onTouchStart({ touches }: TouchEvent): void {
    lastY = touches[0]?.clientY ?? 0;
  }

  frame.addEventListener('wheel', onWheel, { capture: true, passive: true, signal });
  frame.addEventListener('touchstart', onTouchStart, { passive: true, signal });
  frame.addEventListener('touchmove', onTouchMove, { passive: true, signal });
}
