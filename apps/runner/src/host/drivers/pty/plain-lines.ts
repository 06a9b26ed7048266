const ESC = '\\x1b';
/** Controls other than tab, line feed, return and ESC. */
const CONTROLS = '\\x00-\\x08\\x0b\\x0c\\x0e-\\x1a\\x1c-\\x1f\\x7f-\\x9f';
const NOT_PLAIN = new RegExp(`[${CONTROLS}]|${ESC}(?!\\[[\\d;:]*[mK])`);
const STYLE = new RegExp(`${ESC}\\[[\\d;:]*m`, 'g');
const STYLE_RESET = '\x1b[0m';
/** Past this, as with very long lines, the oldest are parsed after all. */
const MAX_HELD_LENGTH = 512 * 1024;

/** Plain output is text, styles and erasures within a line. It asks nothing, sets no mode and never moves up. */
export function isPlain(output: string): boolean {
  return !NOT_PLAIN.test(output);
}

function countLines(output: string): number {
  let lines = 0;
  for (let at = output.indexOf('\r\n'); at !== -1; at = output.indexOf('\r\n', at + 2)) lines++;
  return lines;
}

/** The styles that plain output leaves set, which are its only effect once it has scrolled away. */
function stylesOf(output: string): string {
  return (
    output
      .slice(Math.max(0, output.lastIndexOf(STYLE_RESET)))
      .match(STYLE)
      ?.join('') ?? ''
  );
}

/** Delays parsing plain output until the screen is read. Lines that are past the scrollback by then are skipped. */
export class PlainLines {
  readonly #parse: (output: string) => void;
  readonly #held: { output: string; lines: number }[] = [];
  #lines = 0;
  #length = 0;

  constructor(parse: (output: string) => void) {
    this.#parse = parse;
  }

  /** After `linesToReplaceAll` lines, nothing that came before them is left in the terminal. */
  hold(output: string, linesToReplaceAll: number): void {
    const lines = countLines(output);
    this.#held.push({ output, lines });
    this.#lines += lines;
    this.#length += output.length;
    while (this.#lines - (this.#held[0]?.lines ?? 0) >= linesToReplaceAll) this.#parse(stylesOf(this.#takeOldest()));
    while (this.#length > MAX_HELD_LENGTH) this.#parse(this.#takeOldest());
  }

  release(): void {
    while (this.#held.length > 0) this.#parse(this.#takeOldest());
  }

  #takeOldest(): string {
    const { output, lines } = this.#held.shift() ?? { output: '', lines: 0 };
    this.#lines -= lines;
    this.#length -= output.length;
    return output;
  }
}
