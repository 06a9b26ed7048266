import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Screen } from './screen.ts';
import { WholeSequences, withoutQueries } from './sequences.ts';

const PIECES = [
  ...['plain ', '─é', '日本', '🙂', '\r\n', '\r\n\r\n\r\n', '\x1b[K', '\x1b[2J', '\x1b[3;4H', '\x1b[30;1H', '\x1b[2A'],
  ...['\x1b[31m', '\x1b[1;38;2;1;2;3m', '\x1b[0m', '\x1b(B', '\x1b[6n', '\x1b[2;9r', '\x1b[r'],
  ...['\x1b]0;a title\x07', '\x1b]2;another\x1b\\', '\x1bP$qm\x1b\\', '\x1b]11;?\x07'],
  ...['\x1b[?25l', '\x1b[?25h', '\x1b[?2004h', '\x1b[?1000h\x1b[?1006h', '\x1b[?1h', '\x1b[?1049h'],
  ...['\x1b(0', '\x1b)0', '\x0e', '\x0f'],
];

function picture(screen: Screen) {
  const { cursorX, cursorY, type } = screen.terminal.buffer.active;
  const { buffer, coreService, coreMouseService } = screen.terminal._core;
  const rows = screen.rows().map(({ solid }) => solid);
  const unlisted = [buffer.scrollTop, buffer.scrollBottom, coreService.isCursorHidden, coreMouseService.activeEncoding];
  return { rows, cursorX, cursorY, type, modes: screen.terminal.modes, unlisted };
}

it('gives a viewer the same screen and modes wherever in the output it joins', () => {
  const output = fc.array(fc.constantFrom(...PIECES), { maxLength: 16, size: 'max' });
  const property = fc.property(output, fc.nat(), fc.nat(), (pieces, first, second) => {
    const characters = [...pieces.join('')];
    const [a, b] = [first, second].map((cut) => cut % (characters.length + 1)).sort((x, y) => x - y);
    const [host, viewer, sequences] = [new Screen(), new Screen(), new WholeSequences()];
    const answers = [];
    viewer.terminal.onData((answer) => answers.push(answer));

    host.write(sequences.take(characters.slice(0, a).join('')));
    viewer.write(host.snapshot(true));
    for (const part of [characters.slice(a, b), characters.slice(b)]) {
      const whole = sequences.take(part.join(''));
      host.write(whole);
      viewer.write(withoutQueries(whole));
    }
    expect(picture(viewer)).toEqual(picture(host));
    expect(answers).toEqual([]);
  });
  fc.assert(property, { seed: 20, numRuns: 250 });
});

it('gives a viewer the saved cursor and the line-drawing set', () => {
  const [host, viewer] = [new Screen(), new Screen()];
  host.write(`${'line\r\n'.repeat(50)}\x1b[5;7H\x1b7\x1b[20;1H\x1b)0\x0e`);
  viewer.write(host.snapshot(true));
  for (const screen of [host, viewer]) screen.write('lqk\x0f\x1b8back');
  expect(viewer.text()).toMatch(/line {2}back[\s\S]*┌─┐/);
  expect(picture(viewer)).toEqual(picture(host));
});

it('joins a wrapped line in the text of the screen', () => {
  const screen = new Screen();
  screen.write(`${'word '.repeat(50)}end\r\nnext`);
  expect(screen.text()).toBe(`${'word '.repeat(50)}end\nnext`);
});

it.each(['1J', '?1J'])('goes on drawing after %s from the last cell', (erase) => {
  const screen = new Screen();
  screen.write(`old\x1b[32;120H\x1b[${erase}\x1b[Hx`);
  screen.write('y');
  expect(screen.text()).toBe('xy');
});
