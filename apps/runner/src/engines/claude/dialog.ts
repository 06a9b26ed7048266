import type { Observation, ScreenList, ScreenOption } from '../engine.ts';
import { asParagraphs, findNumberedList, labelOf, type NumberedList } from '../numbered-list.ts';
import { readInputBox } from './input-box.ts';

const TOP_RULE = /^[─▔]{8}/;
const INNER_RULE = /^\s*[─╌]{8}/;
const CURSOR = '❯';
/** The first that matches says which mode an option would turn on. */
const MODE_WORDS: [string, RegExp][] = [
  ['bypassPermissions', /^Yes.*(?:bypass|I accept)/i],
  ['auto', /^Yes.*\bauto(?: mode|(?= as| the))/i],
  ['acceptEdits', /^Yes.*(?:accept edits|all edits)/i],
];
const TAKES_TEXT = /^(?:Type |Tell Claude what to change|Chat about this|Other\b)/;
const CHECKBOX = /^\[.\]/;

/** Folder trust has no numbers. Its options are the paragraph above its last line. */
function findPlainList(lines: string[]): NumberedList | undefined {
  const footer = lines.findLastIndex((line) => line.trim());
  if (!/enter to confirm/i.test(lines[footer] ?? '')) return undefined;
  const end = lines.findLastIndex((line, index) => index < footer && line.trim()) + 1;
  const start = lines.findLastIndex((line, index) => index < end && !line.trim()) + 1;
  const items = lines.slice(start, end).map((line) => line.trim());
  const cursor = items.findIndex((item) => item.startsWith(CURSOR));
  return cursor < 0 ? undefined : { start, end, cursor, items: items.map((item) => [item.replace(CURSOR, '').trim()]) };
}

function modelOf(label: string): string {
  return label.toLowerCase().replace(/[\s(].*/, '') + (/\b1M\b/.test(label) ? '[1m]' : '');
}

function optionOf(item: string[], isPicker: boolean): ScreenOption {
  const label = labelOf(item).replace(/\s*✔/, ' (current)');
  if (isPicker) return { label, model: modelOf(label) };
  const mode = MODE_WORDS.find(([, words]) => words.test(label))?.[0];
  return { label, mode, needsTerminal: TAKES_TEXT.test(label) };
}

export function readDialog({ state: { rows } }: Observation): ScreenList | undefined {
  const top = rows.findLastIndex(({ text }) => TOP_RULE.test(text));
  if (top < 0 || readInputBox(rows) !== 'absent') return undefined;
  const lines = rows.slice(top + 1).map(({ text }) => text);
  const list = findNumberedList(lines, CURSOR) ?? findPlainList(lines);
  if (!list || list.items.some(([first = '']) => CHECKBOX.test(first))) return undefined;
  const [title = '', ...others] = asParagraphs(
    lines.slice(0, list.start).filter((line) => !INNER_RULE.test(line)),
  ).split('\n');
  const footer = lines.slice(list.end).join(' ').replace(/\s+/g, ' ');
  const isPicker = title === 'Select model';
  const options = list.items.map((item) => optionOf(item, isPicker));
  const shown = { title: title.trim(), text: asParagraphs(others), options, cursor: list.cursor };
  const stop = options.findIndex(({ label }) => label.startsWith('Stop and wait for limit'));
  if (!isPicker) return { ...shown, stop: stop < 0 ? undefined : stop };
  // Enter would save the choice as the default of every later session, as the picker's own words say.
  return /\bs to use this session/.test(footer)
    ? { ...shown, text: 'For this session only.', confirm: 's', cancel: 'Cancel' }
    : undefined;
}
