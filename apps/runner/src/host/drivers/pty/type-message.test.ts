import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { BOX } from '../../../engines/codex/status.ts';
import { Screen } from './screen.ts';
import { typeMessage } from './type-message.ts';

/** A wait moves the fake clock on, and takes no time. */
vi.mock('node:timers/promises', () => ({ setTimeout: async (ms) => void vi.advanceTimersByTime(ms) }));
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const RULE = '─'.repeat(40);
const boxWith = (text) => `${RULE}\r\n› ${text}\r\n${RULE}\r\n  model · folder`;
const PASTE = '\x1b[200~y\x1b[201~';
const APPROVAL = 'Would you like to run the following command?\r\n› 1. Yes, proceed (y)\r\n  2. No';

/** Types at a program that shows each of `frames` in turn, moving on at every write. */
async function typeAt(...frames) {
  const screen = new Screen();
  screen.write('\x1b[?2004h');
  const writes = [];
  const draw = () => screen.write(`\x1b[2J\x1b[H${frames[writes.length] ?? ''}`);
  draw();
  const write = (text) => {
    writes.push(text);
    draw();
  };
  const refused = await typeMessage({ pastes: ['y'], pauseMs: 0, box: BOX }, { unwrittenBytes: 0, write }, screen);
  return { refused, writes };
}

it('presses Enter once the text shows in the box', async () => {
  expect(await typeAt(boxWith(''), boxWith('y'))).toEqual({ refused: undefined, writes: [PASTE, '\r'] });
});

it('writes nothing at a dialog', async () => {
  expect(await typeAt(APPROVAL)).toEqual({ refused: expect.stringContaining('dialog'), writes: [] });
});

it('writes nothing to a program that has drawn its box but takes no pastes yet', async () => {
  expect(await typeAt(`\x1b[?2004l${boxWith('')}`)).toMatchObject({ writes: [] });
});

it('withholds Enter when a dialog opens after the paste', async () => {
  expect(await typeAt(boxWith(''), APPROVAL)).toEqual({ refused: expect.stringContaining('dialog'), writes: [PASTE] });
});
