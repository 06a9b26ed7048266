/**
 * A line of a patch. A removed line has its number in the old file, and any other its number in the new. `old` is the
 * place in the old file, and `crlf` says how it ends.
 */
export type CodeLine = { sign: '+' | '-' | ' '; number: number; old: number; text: string; crlf: boolean };
/** Unchanged lines that are left out, by their numbers in the new file. With no `to`, they run to its end. */
export type Gap = { from: number; to?: number };
export type PatchLine = CodeLine | { sign: '@'; text: string; gap?: Gap };

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const NOTE = /^(?:new mode|\\) /;

export const isCode = (line: PatchLine): line is CodeLine => line.sign !== '@';

export function patchLines(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let next: { old: number; new: number } | undefined;
  for (const line of patch.split('\n')) {
    const sign = line[0];
    const hunk = HUNK.exec(line);
    if (hunk) {
      const gap = { from: next?.new ?? 1, to: Number(hunk[2]) - 1 };
      next = { old: Number(hunk[1]), new: Number(hunk[2]) };
      if (gap.to >= gap.from) lines.push({ sign: '@', text: line, gap });
    } else if (NOTE.test(line)) {
      lines.push({ sign: '@', text: line.replace(/^\\ /, '') });
    } else if (next && (sign === '+' || sign === '-' || sign === ' ')) {
      const crlf = line.endsWith('\r');
      const text = line.slice(1, crlf ? -1 : undefined);
      lines.push({ sign, number: sign === '-' ? next.old : next.new, old: next.old, text, crlf });
      if (sign !== '+') next.old++;
      if (sign !== '-') next.new++;
    } else {
      next = undefined;
    }
  }
  return lines;
}

/** Whether the removed lines read the same as the added ones, so that only their endings can differ. */
export function onlyEndingsDiffer(lines: PatchLine[]): boolean {
  const textOf = (sign: string): string[] => lines.filter((line) => line.sign === sign).map(({ text }) => text);
  return JSON.stringify(textOf('-')) === JSON.stringify(textOf('+'));
}
