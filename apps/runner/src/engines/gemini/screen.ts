import type { Readings } from '@farhand/protocol';
import type { InputBox } from '../../host/contract.ts';
import { readBox } from '../../host/drivers/pty/input-box.ts';
import type { Observation } from '../engine.ts';

/** The last prompt line below the last rule. A dialog is framed, and takes the box's place. */
export const BOX: InputBox = {
  present: String.raw`(?:^|\n)─{8,}(?:\n.*){1,4}?\n( [>!*](?: .*)?)(?:\n(?![─]| ?[╭│╰]| [>!*] ).*)*$`,
  empty: '^ [>*] +Type your message',
};

/** An Enter just after a paste is taken as one more line, and a busy Gemini is slow to notice that time has passed. */
export const ENTER_PAUSE_MS = 750;

/** What the line below the rule begins with. */
const MODE_WORDS: Record<string, string> = {
  'Shift+Tab to': 'default',
  'auto-accept edits': 'auto_edit',
  plan: 'plan',
  YOLO: 'yolo',
};
/** The spinner's line is the last thing above the rule, and may wrap. */
const SPINNER_LINES = 3;

/** The lines above the input box's rule, and those below it. Both are empty while a dialog shows. */
function around({ state: { rows } }: Observation): { above: string[]; below: string[] } {
  const lines = readBox(BOX, rows) === 'absent' ? [] : rows.map(({ text }) => text.trimEnd());
  const rule = lines.findLastIndex((line) => line.startsWith('─'.repeat(8)));
  return { above: lines.slice(0, rule), below: lines.slice(rule + 1) };
}

export function readMode(seen: Observation): string | undefined {
  const line = around(seen).below[0]?.trim() ?? '';
  return Object.entries(MODE_WORDS).find(([words]) => line.startsWith(words))?.[1];
}

/** The footer has a heading over each value. */
export function readModel(seen: Observation): string | undefined {
  const { below } = around(seen);
  const headings = below.findLastIndex((line) => /^ \S.* {2}\/model(?: {2}|$)/.test(line));
  const column = below[headings]?.trim().split(/ {2,}/).indexOf('/model') ?? -1;
  const name = below[headings + 1]?.trim().split(/ {2,}/)[column];
  return name?.startsWith('Auto') ? 'auto' : name;
}

export function readScreen(seen: Observation): Readings {
  return { mode: readMode(seen), model: readModel(seen) };
}

/** Undefined while a dialog shows. */
export function showsWork(seen: Observation): boolean | undefined {
  const { above, below } = around(seen);
  return below.length === 0 ? undefined : /\(esc\s+to\s+cancel,/.test(above.slice(-SPINNER_LINES).join(' '));
}
