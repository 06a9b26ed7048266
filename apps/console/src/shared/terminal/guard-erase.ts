import type { Terminal } from '@xterm/xterm';

/** A private part of the pinned xterm. */
type Core = { _inputHandler: { eraseInDisplay(how: { params: number[] }, sparesProtected: boolean): boolean } };

const UP_TO_CURSOR = 1;
const WHOLE_SCREEN = 2;

/** xterm throws, and draws no more, if it erases up to the last cell before anything has scrolled. */
export function guardErase(xterm: Terminal): void {
  const { _inputHandler: input } = (xterm as unknown as { _core: Core })._core;
  for (const prefix of [undefined, '?']) {
    xterm.parser.registerCsiHandler({ prefix, final: 'J' }, ([how]) => {
      const { cursorX, cursorY, baseY } = xterm.buffer.active;
      const inCorner = baseY === 0 && cursorY === xterm.rows - 1 && cursorX >= xterm.cols - 1;
      return how === UP_TO_CURSOR && inCorner && input.eraseInDisplay({ params: [WHOLE_SCREEN] }, prefix === '?');
    });
  }
}
