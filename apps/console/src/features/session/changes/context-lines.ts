import { type CodeLine, type Gap, isCode, type PatchLine } from './patch-lines.ts';

/** What git shows around each change. */
const CONTEXT = 3;

/** Both ends are line numbers in the new file, and are included. */
export type Range = Required<Gap>;

/** A patch does not say whether its file goes on. One that ends in its full context may. */
export function withLastGap(lines: PatchLine[]): PatchLine[] {
  const last = lines.at(-1);
  if (!last || !isCode(last) || !lines.slice(-CONTEXT).every(({ sign }) => sign === ' ')) return lines;
  return [...lines, { sign: '@', text: '', gap: { from: last.number + 1 } }];
}

/** Of a patch that has its whole file, keeps the lines near a change or a comment, and those that were asked for. */
export function hideFarLines(whole: PatchLine[], revealed: Range[], commented: Set<CodeLine | undefined>): PatchLine[] {
  const matters = (line: PatchLine): boolean => isCode(line) && (line.sign !== ' ' || commented.has(line));
  const kept: PatchLine[] = [];
  let gap: Range | undefined;
  for (const [index, line] of whole.entries()) {
    const isShown =
      line.sign !== ' ' ||
      whole.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(matters) ||
      revealed.some(({ from, to }) => from <= line.number && line.number <= to);
    if (isShown) {
      // A note about a line that is left out goes with it.
      if (gap && !isCode(line)) continue;
      kept.push(line);
      gap = undefined;
    } else if (gap) {
      gap.to = line.number;
    } else {
      gap = { from: line.number, to: line.number };
      kept.push({ sign: '@', text: '', gap });
    }
  }
  return kept;
}
