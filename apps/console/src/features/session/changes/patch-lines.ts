/** A line of a patch. A removed line has its number in the old file, and any other its number in the new. */
export type CodeLine = { sign: '+' | '-' | ' '; number: number; text: string };
export type PatchLine = CodeLine | { sign: '@'; text: string };

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const NOTE = /^(?:new mode|\\) /;

export function patchLines(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let next: { old: number; new: number } | undefined;
  for (const line of patch.split('\n')) {
    const sign = line[0];
    const hunk = HUNK.exec(line);
    if (hunk) {
      next = { old: Number(hunk[1]), new: Number(hunk[2]) };
      if (next.old > 1 || next.new > 1) lines.push({ sign: '@', text: line });
    } else if (NOTE.test(line)) {
      lines.push({ sign: '@', text: line.replace(/^\\ /, '') });
    } else if (next && (sign === '+' || sign === '-' || sign === ' ')) {
      lines.push({ sign, number: sign === '-' ? next.old : next.new, text: line.slice(1).replace(/\r$/, '') });
      if (sign !== '+') next.old++;
      if (sign !== '-') next.new++;
    } else {
      next = undefined;
    }
  }
  return lines;
}
