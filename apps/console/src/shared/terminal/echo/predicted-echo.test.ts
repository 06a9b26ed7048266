import xterm from '@xterm/headless';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { PredictedEcho } from './predicted-echo.ts';

const EDITOR = '\x1b[?2004h';
const NO_EDITOR = '\x1b[?2004l';
const BACKSPACE = '\x7f';
const SIZE = { cols: 24, rows: 3, allowProposedApi: true };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (ms) => vi.advanceTimersByTime(ms);
const echoes = (key) => (key === BACKSPACE ? '\b \b' : key);

function stateOf({ buffer: { active } }) {
  const rows = Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString());
  return { rows, cursor: [active.cursorX, active.cursorY] };
}

/** A terminal a round trip away from `program`, which answers each key with its output, or with several pieces of it. */
function connect(prompt, program = echoes) {
  const terminal = new xterm.Terminal(SIZE);
  let freeAt = 0;
  const link = {
    terminal,
    program,
    roundTripMs: 150,
    prediction: undefined,
    /** Every character that was ever drawn as typed. */
    shown: new Set(),
    output: '',
    echo: new PredictedEcho(terminal, (prediction) => {
      link.prediction = prediction;
      for (const { kind, text } of prediction?.cells ?? []) if (kind === 'typed') link.shown.add(text);
    }),
    print(output, afterMs = 0) {
      for (const piece of [output].flat().filter(Boolean)) {
        link.output += piece;
        freeAt = Math.max(freeAt + 2, Date.now() + afterMs);
        setTimeout(() => terminal.write(piece), freeAt - Date.now());
      }
    },
    type(keys, gapMs = 0) {
      for (const key of keys) {
        link.echo.typed(key);
        link.print(link.program(key), link.roundTripMs);
        pass(gapMs);
      }
    },
    /** The cursor's row as a person sees it, with `|` before a predicted cursor. */
    row() {
      const { active } = terminal.buffer;
      const line = active.getLine(active.baseY + active.cursorY);
      if (!link.prediction) return line.translateToString().trimEnd();
      const { column, cells } = link.prediction;
      const end = cells.reduce((sum, { width }) => sum + width, column);
      const drawn = cells.map(({ kind, text }) => (kind === 'cursor' ? `|${text}` : text)).join('');
      return (line.translateToString(false, 0, column) + drawn + line.translateToString(false, end)).trimEnd();
    },
  };
  link.echo.start();
  link.print(prompt);
  pass(10);
  return link;
}

/** A line on which `ab` has been echoed. */
function echoing(prompt = `${EDITOR}$ `, program = echoes) {
  const link = connect(prompt, program);
  link.type('ab', 200);
  return link;
}

describe('what is predicted', () => {
  it.each([
    ['letters', 'cd', '$ abcd|'],
    ['a word from a phone or an IME', ['né 漢字'], '$ abné 漢字|'],
    ['Backspace', `c${BACKSPACE}${BACKSPACE}x`, '$ ax|'],
    ['no Backspace into the prompt', BACKSPACE.repeat(4), '$ |'],
    ['nothing from an emoji on', 'c😀d', '$ abc|'],
    ['nothing from Enter on', 'c\rd', '$ abc|'],
    ['nothing from an arrow on', ['\x1b[D', 'c'], '$ ab'],
    ['no paste', ['\x1b[200~cd\x1b[201~'], '$ ab'],
    ["nothing past the row's end", 'x'.repeat(30), `$ ab${'x'.repeat(19)}|`],
  ])('%s', (_, keys, row) => {
    const link = echoing();
    link.type(keys);
    expect(link.row()).toBe(row);
  });

  it('pushes along the text after the cursor, and not a border', () => {
    const inserting = echoing(`${EDITOR}$ end\b\b\b`, (key) => `\x1b[@${key}`);
    const boxed = echoing(`${EDITOR}$        !\r$ `);
    for (const link of [inserting, boxed]) link.type('c');
    expect([inserting.row(), boxed.row()]).toEqual(['$ abc|end', '$ abc|    !']);
  });

  it('follows a box that has a placeholder, moves, and is redrawn in pieces', () => {
    let text = '';
    const link = echoing(`${EDITOR}> Type here\r> `, (key) => {
      text += key;
      return ['\x1b[?2026h\x1b[2J\x1b[H', `\x1b[${1 + (text.length % 3)}H> ${text}\x1b[?2026l`];
    });
    link.type('cdefg', 60);
    expect(link.row()).toBe('> abcdefg|');
  });

  it('starts again on the next row and the next line, with no pause in the typing', () => {
    const link = echoing(`${EDITOR}$ `, (key) => (key === '\r' ? '\r\n$ ' : key));
    link.type('cdefghijklmnopqrstuvwxyz01234', 60);
    expect(link.row()).toBe('wxyz01234|');
    link.type('\rgit log', 60);
    expect(link.row()).toBe('$ git log|');
  });

  it('is off on a quick link, and changes only when the round trip clearly has', () => {
    const link = connect(`${EDITOR}$ `, (key) => (key === '\r' ? '\r\n$ ' : key));
    const isOnAt = (roundTripMs) => {
      link.roundTripMs = roundTripMs;
      link.type('\rabcde', 200);
      link.type('f');
      return Boolean(link.prediction);
    };
    expect([5, 40, 80, 40, 5].map(isOnAt)).toEqual([false, false, true, true, false]);
  });
});

describe('a prediction goes away', () => {
  it.each([
    ['when no echo comes', () => pass(1000)],
    ['when someone else types', (link) => link.print('z')],
    ['at a dialog', (link) => link.print('\r\nAllow? ')],
    ['at a snapshot', (link) => link.echo.start()],
    ['when the link breaks', (link) => link.echo.stop()],
  ])('%s, and the next keys do not show', (_, happen) => {
    const link = echoing();
    link.program = () => '';
    link.type('c');
    expect(link.row()).toBe('$ abc|');
    happen(link);
    pass(10);
    expect(link.prediction).toBeUndefined();
    link.type('de', 10);
    expect([...link.shown]).toEqual(['c']);
  });

  it('for good, if its keys were dropped while the link was broken', () => {
    const link = echoing();
    link.echo.stop();
    link.print('\r$ ab');
    pass(100);
    link.echo.typed('efXY');
    link.print(['e', 'f'], 150);
    pass(200);
    link.echo.typed('cdXY');
    link.echo.start();
    link.print('\r\x1b[K$ ab');
    pass(100);
    link.print(['c', 'd'], 150);
    pass(200);
    expect([...link.shown]).toEqual([]);
  });
});

describe('a password does not show', () => {
  /** Answers the first keys with `outputs`, and the rest with nothing. */
  const answers =
    (...outputs) =>
    () =>
      outputs.shift() ?? '';

  it.each([
    ['where the kernel stops echoing in the middle of a line', 'Go? ', 'yesSECRET', answers(...'yes')],
    ['after one key that is echoed', `${EDITOR}Go? `, 'ySECRET', answers('y')],
    ['after a control key, on a line that echoed', `${EDITOR}$ `, 'ab\x18ySECRET', answers('a', 'b', '', 'y')],
    ['when it starts with its own mask', `${EDITOR}Key: `, '**SECRET', () => '*'],
    ['when the cursor moves over the same text', `${EDITOR}SEnt\r`, 'SECRET', answers('\x1b[C', '\x1b[C')],
    ['when it is echoed invisibly', `${EDITOR}Key: \x1b[8m`, 'SECRET', echoes],
    ['when it is echoed black on black', `${EDITOR}Key: \x1b[30;40m`, 'SECRET', echoes],
  ])('%s', (_, prompt, keys, program) => {
    const link = connect(prompt, program);
    link.type(keys, 200);
    expect([...link.shown]).toEqual([]);
  });

  it('when it starts like a line whose echo is still on its way', () => {
    const link = connect(`${EDITOR}$ `, answers('s', 'u', '\r\nPassword: '));
    link.type('su\rsuSECRET', 10);
    pass(1000);
    expect([...link.shown]).toEqual([]);
  });

  it('when it ends with no Enter, and the next keys start like it', () => {
    const link = connect(`${EDITOR}PIN: `, answers(...Array(8).fill(''), 'l', 's'));
    link.type('lsSECRETls', 10);
    pass(1000);
    expect([...link.shown]).toEqual([]);
  });

  it('when the next line starts like it', () => {
    const link = connect(`${EDITOR}Password: `, answers(...Array(8).fill(''), '\r\n$ ', 'l', 's'));
    link.type('lsSECRET\rls', 10);
    pass(1000);
    expect([...link.shown]).toEqual([]);
  });
});

describe('any typing, over any link', () => {
  const textOf = (characters, maxLength) => fc.array(fc.constantFrom(...characters), { maxLength, size: 'max' });
  const line = fc.record({ keys: textOf([...'abc é漢', BACKSPACE], 30), redraws: fc.boolean() });
  // Its capitals are typed nowhere else. Its start may be the same as another line's, or as its mask.
  const password = fc.record({
    keys: fc.tuple(textOf('abc*', 3), textOf('SECRT', 6)).map((parts) => parts.flat()),
    mask: fc.constantFrom('', '*', 'a'),
    /** Keys that the kernel echoes on the same row, as for `read -n`. Otherwise a multiplexer hides who is reading. */
    lead: fc.option(textOf('abc', 3), { nil: undefined }),
  });
  const step = fc.record({
    prompt: fc.oneof(line, password),
    opening: fc.constantFrom('\r\n', '\x1b[2J\x1b[H', '\r\x1b[K'),
    gapMs: fc.constantFrom(0, 20, 90, 250),
    roundTripMs: fc.constantFrom(5, 150, 150, 900),
    /** What else happens, and before which key. */
    upset: fc.tuple(fc.constantFrom('nothing', 'output', 'snapshot', 'break'), fc.nat(30)),
  });

  function editor(redraws) {
    const text = [];
    return (key) => {
      const erased = key === BACKSPACE ? (text.pop() ?? '') : void text.push(key);
      if (redraws) return ['\r\x1b[K', `$ ${text.slice(-10).join('')}`];
      return erased === undefined ? key : '\b \b'.repeat(erased === '漢' ? 2 : erased.length);
    };
  }

  function play(link, { prompt: { keys, redraws, mask, lead }, opening, gapMs, roundTripMs, upset: [upset, at] }) {
    link.roundTripMs = roundTripMs;
    link.program = () => [opening + (lead ? NO_EDITOR : EDITOR), '$ '];
    link.type('\r', gapMs);
    link.program = echoes;
    link.type(lead ?? [], gapMs);
    link.program = mask === undefined ? editor(redraws) : () => mask;
    keys.forEach((key, index) => {
      if (index === at && upset === 'output') link.print('z', roundTripMs);
      if (index === at && upset === 'break') {
        link.echo.stop();
        link.echo.typed('DROP');
      }
      if (index === at && ['break', 'snapshot'].includes(upset)) link.echo.start();
      link.type([key], gapMs);
    });
  }

  it('ends on the screen that the output alone makes, and never shows what is not echoed', () => {
    let predicted = 0;
    const property = fc.property(fc.array(step, { minLength: 1, maxLength: 6 }), (steps) => {
      const link = connect('');
      for (const each of steps) play(link, each);
      const plain = new xterm.Terminal(SIZE);
      plain.write(link.output);
      vi.runAllTimers();

      expect(stateOf(link.terminal)).toEqual(stateOf(plain));
      expect(link.prediction).toBeUndefined();
      expect([...link.shown].join('')).not.toMatch(/[A-Z*]/);
      if (link.shown.size > 0) predicted++;
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
    expect(predicted).toBeGreaterThan(50);
  });
});
