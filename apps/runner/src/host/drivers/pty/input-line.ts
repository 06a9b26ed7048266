import type { IMarker } from '@xterm/headless';
import type { Screen } from './screen.ts';

/** Reads what a person has typed at a prompt from the screen, so that completion and history are included. */
export class InputLine {
  readonly #screen: Screen;
  #start: IMarker | undefined;
  #prompt = '';

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  /** Call it before the line's first key. */
  begin(): void {
    const { active } = this.#screen.terminal.buffer;
    this.#start?.dispose();
    this.#start = this.#screen.terminal.registerMarker();
    this.#prompt = active.getLine(active.baseY + active.cursorY)?.translateToString(false, 0, active.cursorX) ?? '';
  }

  /** If the screen was redrawn meanwhile, this may hold more than was typed. */
  text(): string {
    const { active } = this.#screen.terminal.buffer;
    const cursorRow = active.baseY + active.cursorY;
    const startRow = this.#start && !this.#start.isDisposed ? Math.min(this.#start.line, cursorRow) : active.baseY;
    let text = '';
    for (let index = startRow; index < active.length; index++) {
      const row = active.getLine(index);
      text += (index === startRow || row?.isWrapped ? '' : '\n') + (row?.translateToString(true) ?? '');
    }
    return (text.startsWith(this.#prompt) ? text.slice(this.#prompt.length) : text).trim();
  }
}
