import { boxText, readBox } from '../../host/drivers/pty/input-box.ts';
import type { DraftReader } from '../engine.ts';
import { BOX } from './status.ts';

const FOLDED = /\[(?:Pasted Content \d+ chars|Image #\d+)\]/;

export const codexDraft: DraftReader = {
  read({ state: { rows } }) {
    if (readBox(BOX, rows) !== 'filled') return undefined;
    const shown = boxText(BOX, rows) ?? '';
    const lines = shown.split('\n').map((line) => line.slice(2));
    // Nothing marks a box that has scrolled, so a tall one is taken to have.
    const partial = FOLDED.test(shown) || lines.length > rows.length / 4;
    return { text: (shown.startsWith('!') ? '!' : '') + lines.join('\n'), partial };
  },
  // To the line's end, to its start, and the break before it. Ctrl-C would interrupt a turn, or quit.
  eraseKeys: '\x0b\x15\x7f',
};
