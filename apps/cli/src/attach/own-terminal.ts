import { spawnSync } from 'node:child_process';
import { Failure, MAX_TERMINAL_COLS, MAX_TERMINAL_ROWS, type TerminalSize } from '@farhand/protocol';

const { stdin, stdout } = process;

/** Cursor keys, mouse and focus reports, bracketed paste, theme reports and synchronised output. */
const PRIVATE_MODES = [1, 9, 1000, 1002, 1003, 1004, 1006, 1016, 2004, 2026, 2031];
/** What a program may have set and a snapshot sets again. A full reset would lose the person's scrollback. */
const PLAIN = `\x1b7\x1b[r\x1b8${PRIVATE_MODES.map((mode) => `\x1b[?${mode}l`).join('')}\x1b[?7h\x1b[?25h\x1b[4l\x1b>\x1b(B\x0f\x1b[0m`;
/** The keyboard protocols and the cursor's shape, which a snapshot does not set again. */
const PLAIN_KEYS = '\x1b7\x1b[<99u\x1b8\x1b[>4m\x1b[0 q';
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches an escape sequence
const SCREEN_SWITCH = /\x1b\[\?(?:1049|1047|47)([hl])/g;
const SWITCH_LENGTH = 8;

export function requireTerminal(): void {
  if (stdin.isTTY && stdout.isTTY) return;
  throw new Failure('invalid_request', 'This needs a terminal. From a script, use `farhand send` and `farhand read`.');
}

export function terminalSize(): TerminalSize {
  const cols = Math.min(MAX_TERMINAL_COLS, Math.max(2, stdout.columns || 80));
  return { cols, rows: Math.min(MAX_TERMINAL_ROWS, stdout.rows || 24) };
}

/** The person's terminal, lent to a session until `restore`. */
export class OwnTerminal {
  #isAlternate = false;
  #hasDrawn = false;
  #isLent = true;
  #tail = '';

  constructor() {
    stdin.setRawMode(true);
    // Node's raw mode still adds a return to each line feed, which misplaces a full-screen program's text.
    spawnSync('stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
    process.once('exit', () => this.restore());
  }

  /** Makes way for a snapshot. What the person had on the screen goes to their scrollback. */
  clear(): void {
    const keep = this.#hasDrawn ? '' : '\n'.repeat(stdout.rows);
    // Some terminals would save a screen that is erased whole, or from its corner, to the scrollback.
    stdout.write(`${keep}${this.#plain()}\x1b[H\x1b[K\x1b[B\x1b[J\x1b[H`);
    this.#hasDrawn = true;
  }

  draw(bytes: Uint8Array, done: () => void): void {
    const text = this.#tail + Buffer.from(bytes).toString('latin1');
    for (const [, state] of text.matchAll(SCREEN_SWITCH)) this.#isAlternate = state === 'h';
    this.#tail = text.slice(1 - SWITCH_LENGTH);
    stdout.write(bytes, done);
  }

  /** Covers the last row, until the next snapshot. */
  showNotice(text: string): void {
    const { cols, rows } = terminalSize();
    if (this.#isLent) stdout.write(`\x1b7\x1b[${rows}H\x1b[0m\x1b[2K\x1b[7m${text.slice(0, cols - 1)}\x1b8`);
  }

  /** A program that is still running may have left the cursor above the end of what it drew. */
  restore({ midScreen = true } = {}): void {
    if (!this.#isLent) return;
    this.#isLent = false;
    const below = midScreen && this.#hasDrawn && !this.#isAlternate ? `\x1b[${stdout.rows}H\r\n` : '';
    stdout.write(`${PLAIN_KEYS}${this.#plain()}${PLAIN_KEYS}${below}`);
    stdin.setRawMode(false).pause();
  }

  #plain(): string {
    const leave = this.#isAlternate ? '\x1b[?1049l' : '';
    this.#isAlternate = false;
    this.#tail = '';
    return leave + PLAIN;
  }
}
