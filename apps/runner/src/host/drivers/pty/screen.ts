import type { TerminalSize } from '@farhand/protocol';
import { SerializeAddon } from '@xterm/addon-serialize';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm, { type IBufferLine, type Terminal } from '@xterm/headless';
import type { HostState } from '../../contract.ts';

import { maskScreen, mayContinueSecret } from './mask-screen.ts';
import { isPlain, PlainLines } from './plain-lines.ts';

export const DEFAULT_SIZE: TerminalSize = { cols: 120, rows: 32 };

/** An engine may cut its dialogs short on a screen that is smaller than this. */
export function isCramped({ cols, rows }: TerminalSize): boolean {
  return cols < 80 || rows < 24;
}

/** Each thousand lines cost a host about 2.5 MB, and a snapshot about 30 ms. */
const SCROLLBACK_LINES = 2000;
/** How far above the screen a secret that reaches into it may begin. */
const SECRET_ROWS = 200;

/** What xterm knows and its public interface leaves out. The snapshot tests hold it to the pinned version. */
interface Core {
  _inputHandler: {
    parse(data: string): void;
    eraseInDisplay(how: { params: number[] }, keepsProtected: boolean): boolean;
    _parser: { currentState: number };
  };
  buffer: { scrollTop: number; scrollBottom: number; savedX: number; savedY: number; ybase: number };
  _charsetService: { glevel: number; _charsets: (Record<string, string> | undefined)[] };
  coreService: { isCursorHidden: boolean };
  coreMouseService: { activeEncoding: string };
}

/** The parser's state between sequences. */
const GROUND = 0;
const MOUSE_ENCODINGS: Record<string, string> = { SGR: '\x1b[?1006h', SGR_PIXELS: '\x1b[?1016h' };
/** What names each of the four character set slots, and what switches to it. */
const SLOT_MARKS = ['(', ')', '*', '+'];
const SLOT_SHIFTS = ['', '\x0e', '\x1bn', '\x1bo'];

/** Of the character sets, only line drawing is still in use. */
function characterSets({ glevel, _charsets }: Core['_charsetService']): string {
  const drawing = SLOT_MARKS.filter((_, slot) => _charsets[slot]?.q === '─');
  return drawing.map((mark) => `\x1b${mark}0`).join('') + SLOT_SHIFTS[glevel];
}

/** Each line begins with a line break, unless it began on an earlier row. */
function textOf(rows: IBufferLine[]): string {
  const pieces = rows.map((row) => (row.isWrapped ? '' : '\n') + row.translateToString(true));
  const lines = pieces.join('').split('\n');
  return lines.map((line) => line.trimEnd()).join('\n');
}

/** The program's terminal. Whatever reads it first has all output parsed, so a snapshot is never behind the stream. */
export class Screen {
  readonly #terminal: Terminal = new xterm.Terminal({
    ...DEFAULT_SIZE,
    scrollback: SCROLLBACK_LINES,
    allowProposedApi: true,
    logLevel: 'off',
  });
  readonly #core = (this.#terminal as unknown as { _core: Core })._core;
  readonly #serializer = new SerializeAddon();
  readonly #plain = new PlainLines((output) => this.#parse(output));
  /** As last read, until the screen changes. The daemon asks even while nothing does. */
  #cachedRows: HostState['rows'] | undefined;

  constructor() {
    this.#terminal.loadAddon(this.#serializer);
    this.#terminal.loadAddon(new Unicode11Addon());
    this.#terminal.unicode.activeVersion = '11';

    for (const prefix of [undefined, '?']) {
      this.#terminal.parser.registerCsiHandler(
        { prefix, final: 'J' },
        ([how]) => how === 1 && this.#eraseFromCorner(!!prefix),
      );
    }
    this.#terminal.onResize(() => {
      this.#cachedRows = undefined;
    });
  }

  /** Brought up to date. Ask again after any output. */
  get terminal(): Terminal {
    this.#plain.release();
    return this.#terminal;
  }

  get size(): TerminalSize {
    return { cols: this.#terminal.cols, rows: this.#terminal.rows };
  }

  get bracketedPaste(): boolean {
    return this.#terminal.modes.bracketedPasteMode;
  }

  write(output: string): void {
    this.#cachedRows = undefined;
    if (this.#core._inputHandler._parser.currentState === GROUND && !this.#hasRegion() && isPlain(output)) {
      // One screenful brings the cursor to the bottom, and from there every line is a new one.
      this.#plain.hold(output, SCROLLBACK_LINES + 2 * this.#terminal.rows);
    } else {
      this.#plain.release();
      this.#parse(output);
    }
  }

  /** Redraws a reset terminal of the same size, and leaves it in the same modes. */
  snapshot(withScrollback: boolean): string {
    const { buffer, coreService, coreMouseService } = this.#core;
    const { cursorX, cursorY } = this.terminal.buffer.active;
    const { originMode } = this.terminal.modes;
    const hasRegion = this.#hasRegion();
    // Past the last column a wrap is pending, which no cursor movement can restore.
    const placesCursor = hasRegion || originMode || cursorX < this.terminal.cols;
    const drawing = this.#serializer.serialize(withScrollback ? {} : { scrollback: 0 });
    return [
      '\x1b[0m',
      // The serialiser enters the alternate screen with the pen of the cursor still set.
      drawing.replace('\x1b[?1049h', '\x1b[0m\x1b[?1049h'),
      placesCursor ? `\x1b[${Math.max(0, buffer.savedY - buffer.ybase) + 1};${buffer.savedX + 1}H\x1b7` : '',
      hasRegion ? `\x1b[${buffer.scrollTop + 1};${buffer.scrollBottom + 1}r` : '',
      placesCursor ? `\x1b[${cursorY + 1 - (originMode ? buffer.scrollTop : 0)};${cursorX + 1}H` : '',
      coreService.isCursorHidden ? '\x1b[?25l' : '',
      MOUSE_ENCODINGS[coreMouseService.activeEncoding] ?? '',
      characterSets(this.#core._charsetService),
    ].join('');
  }

  /**
   * What is on the screen, and up to `above` rows that have scrolled off it, with wrapped lines joined.
   * This text leaves the machine, so its secrets are masked.
   */
  text(above = 0): string {
    const rows = this.#rows(above + SECRET_ROWS);
    const firstShown = Math.max(0, rows.length - above - this.#terminal.rows);
    let first = Math.max(0, firstShown - 1);
    while (first > 0 && (rows[first]?.isWrapped || mayContinueSecret(textOf(rows.slice(first, first + 1)).trim())))
      first--;
    const [before, shown] = [textOf(rows.slice(first, firstShown)), textOf(rows.slice(firstShown))];
    return maskScreen(before, shown, this.#terminal.cols).replace(/^\n+|\n+$/g, '');
  }

  rows(): HostState['rows'] {
    this.#cachedRows ??= this.#readRows();
    return this.#cachedRows;
  }

  #parse(output: string): void {
    this.#core._inputHandler.parse(output);
  }

  /** xterm throws if it erases up to the last cell before anything has scrolled. Erasing the whole screen is the same. */
  #eraseFromCorner(keepsProtected: boolean): boolean {
    const { cols, rows, buffer } = this.#terminal;
    const { cursorX, cursorY, baseY } = buffer.active;
    if (baseY > 0 || cursorY < rows - 1 || cursorX < cols - 1) return false;
    return this.#core._inputHandler.eraseInDisplay({ params: [2] }, keepsProtected);
  }

  #hasRegion(): boolean {
    const { scrollTop, scrollBottom } = this.#core.buffer;
    return scrollTop > 0 || scrollBottom < this.#terminal.rows - 1;
  }

  #readRows(): HostState['rows'] {
    const cell = this.terminal.buffer.active.getNullCell();
    return this.#rows().map((row) => {
      let text = '';
      for (let column = 0; row.getCell(column, cell); column++) text += (!cell.isDim() && cell.getChars()) || ' ';
      return { text: row.translateToString(true), solid: text.trimEnd() };
    });
  }

  #rows(above = 0): IBufferLine[] {
    const { active } = this.terminal.buffer;
    const first = Math.max(0, active.baseY - above);
    const length = active.baseY + this.terminal.rows - first;
    return Array.from({ length }, (_, row) => active.getLine(first + row) ?? []).flat();
  }
}
