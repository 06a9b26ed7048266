import { COMMENT_NEIGHBOURS, type CommentedLine, MAX_QUOTED_CHARACTERS } from '@farhand/protocol';
import { type CodeLine, isCode, type PatchLine } from '../patch-lines.ts';

/** One version of a file by line number, as far as a patch shows it. */
type Side = Map<number, string>;

/** It does not end in half of a character, which the server would replace. */
export const quote = (text: string): string => text.slice(0, MAX_QUOTED_CHARACTERS).replace(/[\ud800-\udbff]$/, '');

/** The old version for a removed line, and the new for any other. */
function sideOf({ sign }: Pick<CodeLine, 'sign'>, lines: CodeLine[]): Side {
  if (sign === '-') return new Map(lines.filter((line) => line.sign !== '+').map((line) => [line.old, line.text]));
  return new Map(lines.filter((line) => line.sign !== '-').map((line) => [line.number, line.text]));
}

function neighbours(side: Side, number: number, direction: 1 | -1): string[] {
  const found: string[] = [];
  for (let text = side.get(number + direction); text !== undefined && found.length < COMMENT_NEIGHBOURS; ) {
    found.push(quote(text));
    text = side.get(number + direction * (found.length + 1));
  }
  return found;
}

/** How many of a comment's neighbours stand around this line, counted outwards until one differs. */
function sharedWith({ before = [], after = [] }: CommentedLine, side: Side, number: number): number {
  function count(wanted: string[], direction: 1 | -1): number {
    const found = neighbours(side, number, direction);
    const differs = wanted.findIndex((text, index) => text !== found[index]);
    return differs < 0 ? wanted.length : differs;
  }
  return count(before, -1) + count(after, 1);
}

function equalLines(anchor: CommentedLine, lines: CodeLine[]): CodeLine[] {
  return lines.filter(({ sign, text }) => (sign === '-') === (anchor.sign === '-') && quote(text) === anchor.text);
}

/** What a comment keeps of its line, so that it can find it again. */
export function anchorOf(line: CodeLine, patch: PatchLine[]): CommentedLine {
  const lines = patch.filter(isCode);
  const side = sideOf(line, lines);
  const { sign, number } = line;
  const [before, after] = [neighbours(side, number, -1), neighbours(side, number, 1)];
  const anchor = { sign, number, text: quote(line.text), before, after };
  const others = equalLines(anchor, lines).filter((other) => other.number !== number);
  if (others.length === 0) return anchor;
  return {
    ...anchor,
    shared: others.reduce((most, other) => Math.max(most, sharedWith(anchor, side, other.number)), 0),
  };
}

/**
 * The agent may go on editing, so a comment follows its line. A line with the same text is its own if it has about half
 * of the same neighbours, and more of them than any equal line had. Where there is doubt, there is no line.
 */
export function lineOf(anchor: CommentedLine, patch: PatchLine[]): CodeLine | undefined {
  const lines = patch.filter(isCode);
  const side = sideOf(anchor, lines);
  const { before = [], after = [], shared = -1 } = anchor;
  const known = before.length + after.length;
  const candidates = equalLines(anchor, lines).map((line) => ({
    line,
    score: sharedWith(anchor, side, line.number),
    distance: Math.abs(line.number - anchor.number),
  }));
  return candidates
    .filter(({ line, score, distance }) => {
      if (distance === 0) return score > shared || score === known;
      // An equal line that is unchanged may have been outside the patch, and so not counted in `shared`.
      const enough = line.sign === ' ' ? score * 2 > known : score * 2 >= known;
      return enough && score > Math.max(shared, 0);
    })
    .sort((a, b) => b.score - a.score || a.distance - b.distance)[0]?.line;
}
