import { MASK, maskSecrets } from '@farhand/protocol';

/** A program that lays out its own text keeps a margin or a frame of up to this many columns. */
const MARGIN_COLUMNS = 8;
/** No secret is broken over more rows. */
const MAX_BROKEN_ROWS = 40;
const WIDE = /[\u2E80-\uD7A3\uFF01-\uFF60]/g;
/** What a pager shows of a private key whose first line is out of sight. */
const KEY_END = /(?:^.*[\w+/]{40}.*\n)+(?:.*\n){0,2}?.*-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/gm;

const withoutLeftFrame = (line: string): string => line.replace(/^[ │┃]+/, '');
const withoutRightFrame = (line: string): string => line.replace(/ *[│┃]$/, '');

/** Whether a program may have ended this line in the middle of a word. */
function mayBeBroken(line: string, columns: number): boolean {
  const text = withoutRightFrame(line);
  const width = text.length + (text.match(WIDE)?.length ?? 0);
  return text.endsWith('-') || ((width - 1) % columns) + 1 >= columns - MARGIN_COLUMNS;
}

/** The rows after `lines[index]` in which its last word may go on. */
function continuation(lines: string[], index: number, columns: number): string[] {
  const rows: string[] = [];
  for (const line of lines.slice(index + 1, index + MAX_BROKEN_ROWS)) {
    if (!mayBeBroken(lines[index + rows.length] ?? '', columns)) break;
    const row = withoutRightFrame(withoutLeftFrame(line));
    rows.push(row);
    if (row.includes(' ')) break;
  }
  return rows;
}

/** Masks text that was read from a terminal, where an agent may have broken a secret over indented rows. */
export function maskRows(text: string, columns: number): string {
  const lines = text.split('\n');
  for (let index = 0; index < lines.length; index++) {
    const rows = continuation(lines, index, columns);
    if (rows.length === 0) continue;
    const [start, rest] = [withoutRightFrame(lines[index] ?? ''), maskSecrets(rows.join(''))];
    const joined = maskSecrets(start + rest);
    const crossesRows = joined !== maskSecrets(start) + rest;
    // A private key is masked by its first and last lines, which must stay whole.
    if (crossesRows && !(start + rest).includes('PRIVATE KEY')) lines.splice(index, rows.length + 1, joined);
  }
  const masked = maskSecrets(lines.join('\n'));
  return masked.includes('PRIVATE KEY') ? masked.replace(KEY_END, MASK) : masked;
}

/** Whether a secret on the row below this one may have begun further up. */
export function mayContinueSecret(row: string): boolean {
  return /^$|[\w+/=-]{20}$|-$/.test(withoutRightFrame(row));
}

/** Masks `shown` as the end of a longer text, since a secret's start may have scrolled into `above`. */
export function maskScreen(above: string, shown: string, columns: number): string {
  const [start, whole] = [maskRows(above, columns), maskRows(above + shown, columns)];
  let shared = 0;
  while (shared < start.length && start[shared] === whole[shared]) shared++;
  const rest = whole.slice(shared);
  const beginsInSecret = start.endsWith(MASK) && shared === start.length && rest !== maskRows(shown, columns);
  return beginsInSecret ? MASK + rest : rest;
}
