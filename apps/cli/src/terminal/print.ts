import { stripVTControlCharacters } from 'node:util';
import { spellOut } from '@farhand/protocol';

export type JsonOption = { json?: boolean };
/** Prints a text and ends its line. */
export type Log = (text: string) => void;

/** Text from elsewhere stays text: it cannot move the cursor or break a row. */
export function oneLine(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\p{Cc}+/gu, ' ')
    .trim();
}

/** As `oneLine`, but lines and tabs are kept. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

/** JSON itself leaves the eight-bit controls as they are, and a terminal may act on them. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(/[\x7f-\x9f]/g, spellOut);
}

export function print({ json }: JsonOption, value: unknown, text: string, log: Log = console.log): void {
  log(json ? toJson(value, 2) : text);
}

export function table(header: string[], rows: string[][]): string {
  const cells = [header, ...rows].map((row) => row.map(oneLine));
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const align = (row: string[]): string[] => row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return cells.map((row) => align(row).join('  ').trimEnd()).join('\n');
}

export function sessionCount(count: number): string {
  return `${count} ${count === 1 ? 'session' : 'sessions'}`;
}

export function stillRunning(count: number): string {
  if (count === 0) return 'No sessions are running.';
  const [verb, pronoun] = count === 1 ? ['is', 'it'] : ['are', 'them'];
  return `${sessionCount(count)} ${verb} still running: the next start has ${pronoun} back, or \`farhand runner stop-sessions\` ends ${pronoun}.`;
}
