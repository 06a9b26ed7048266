import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Screen } from './screen.ts';

const SIZE = { cols: 12, rows: 5 };
const TEXT = [
  'a',
  'some words',
  'longer than a whole row',
  '日本語',
  'x日',
  '🙂',
  '─é\ufeff│',
  '\u0301',
  'e\u0301',
  '\t',
  '\r',
  '\n',
  '\r\n',
];
const STYLES = ['\x1b[0m', '\x1b[1m', '\x1b[31m', '\x1b[44m', '\x1b[4:3m', '\x1b[K', '\x1b[1K', '\x1b[2K'];
const OTHERS = [
  ...[
    '\b',
    '\x7f',
    '\x1b[H',
    '\x1b[2G',
    '\x1b[5G',
    '\x1b[A',
    '\x1b[3X',
    '\x1b[4X',
    '\x1b[99X',
    '\x1b[J',
    '\x1b[1J',
    '\x1b[2b',
  ],
  ...[
    '\x1b[4h',
    '\x1b[4l',
    '\x1b[?7l',
    '\x1b(0',
    '\x1b(B',
    '\x1b[1"q',
    '\x1b[?K',
    '\x1b[2;4r',
    '\x1b[r',
    '\x1b7',
    '\x1b8',
  ],
  ...['\x1b[?1049h', '\x1b[?1049l', '\x1b]8;;https://example.com\x07', '\x1b]8;;\x07', '\x1b]0;unfinished', '\x1bc'],
];

/** Every cell of both buffers, the cursor and the pen. */
function contents({ buffer, _core }) {
  const rows = [buffer.normal, buffer.alternate].flatMap((each) =>
    Array.from({ length: each.length }, (_, index) => {
      const { _line: line, isWrapped } = each.getLine(index);
      const underlines = Object.entries(line._extendedAttrs).map(([at, { underlineStyle }]) => [at, underlineStyle]);
      return `${line.translateToString()} ${line._data} ${underlines} ${isWrapped}`;
    }),
  );
  const { fg, bg } = _core._inputHandler._curAttrData;
  return { rows, cursor: [buffer.active.cursorX, buffer.active.cursorY], pen: [fg, bg] };
}

function expectSameAsXterm(outputs: string[]) {
  const screen = new Screen();
  const stock = new xterm.Terminal({ ...screen.size, scrollback: 2000, allowProposedApi: true, logLevel: 'off' });
  stock.loadAddon(new Unicode11Addon());
  stock.unicode.activeVersion = '11';
  for (const terminal of [screen.terminal, stock]) terminal.resize(SIZE.cols, SIZE.rows);
  for (const output of outputs.filter(Boolean)) {
    screen.write(output);
    // From the last cell xterm itself may throw.
    const { cursorX, cursorY } = stock.buffer.active;
    fc.pre(output !== '\x1b[1J' || cursorY < SIZE.rows - 1 || cursorX < SIZE.cols - 1);
    stock._core._writeBuffer.writeSync(output);
  }
  expect(contents(screen.terminal)).toEqual(contents(stock));
  for (const terminal of [screen.terminal, stock]) terminal.dispose();
}

const some = (pieces: string[], maxLength: number) => fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' });
const ANYTHING = [...TEXT, ...TEXT, ...STYLES, ...OTHERS];

it('prints and erases exactly as xterm does', () => {
  fc.assert(fc.property(some(ANYTHING, 40), expectSameAsXterm), { seed: 9, numRuns: 500 });
});

it('is left exactly as xterm is by more lines than the scrollback holds', () => {
  const plain = some([...TEXT, ...STYLES], 12);
  const lines = fc.integer({ min: 1995, max: 2030 });
  const property = fc.property(some(ANYTHING, 12), plain, lines, plain, (before, first, count, last) => {
    const flood = Array.from({ length: count }, (_, line) => `${line}\r\n`);
    expectSameAsXterm([...before, first.join(''), ...flood, ...last]);
  });
  fc.assert(property, { seed: 9, numRuns: 40 });
});

it.each([
  ['rows below the cursor', ['old text\r\n'.repeat(4), 'old text\x1b[H']],
  ['a cursor above the scroll region', ['\x1b[3;5r']],
  ['an unfinished title', ['\x1b]0;unfinished', '\x1b[K']],
])('keeps no trace, and loses no line, of a flood over %s', (_, before) => {
  expectSameAsXterm([...before, ...Array.from({ length: 2100 }, (_, line) => `${line}\r\n`)]);
});

it('parses little of a flood that nobody looks at', () => {
  const screen = new Screen();
  let parsed = 0;
  screen.terminal.onLineFeed(() => parsed++);
  for (let part = 0; part < 1000; part++) screen.write(`\x1b[32mline\x1b[0m ${part}\r\n`.repeat(50));
  expect(screen.text()).toMatch(/line 999$/);
  expect(parsed).toBeLessThan(2500);
});

it('holds back a bounded amount of a line that never ends', () => {
  const screen = new Screen();
  const { active } = screen.terminal.buffer;
  for (let part = 0; part < 200; part++) screen.write('x'.repeat(4096));
  expect(active.baseY).toBeGreaterThan(0);
});

it('reads its rows afresh after output and after a resize', () => {
  const screen = new Screen();
  expect(screen.rows()[0].text).toBe('');
  screen.write('new');
  expect(screen.rows()[0].text).toBe('new');
  screen.terminal.resize(20, 3);
  expect(screen.rows()).toHaveLength(3);
});
