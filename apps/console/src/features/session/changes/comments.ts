import type { CodeLine, PatchLine } from './patch-lines.ts';

/** `line` is as it stood when the comment was made. `editing` is kept too, so a reload loses no half-written text. */
export type Comment = { id: string; path: string; line: CodeLine; text: string; editing: boolean };

const QUOTED_CHARACTERS = 300;

/** The agent may go on editing, so a comment follows its line's text to the nearest place that has it. */
export function lineOf({ line: was }: Comment, lines: PatchLine[]): CodeLine | undefined {
  const distance = ({ number }: CodeLine): number => Math.abs(number - was.number);
  return lines
    .filter((line): line is CodeLine => line.sign !== '@' && line.text === was.text)
    .filter(({ sign }) => (sign === '-') === (was.sign === '-'))
    .sort((a, b) => distance(a) - distance(b))[0];
}

export function asMessage(comments: Comment[]): string {
  const parts = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line.number - b.line.number)
    .map(({ path, line, text }) => {
      const place = `${path}:${line.number}${line.sign === '-' ? ' (a line that was removed)' : ''}`;
      return `${place}\n> ${line.text.trim().slice(0, QUOTED_CHARACTERS)}\n${text.trim()}`;
    });
  return ['I reviewed the changes. Please address these comments.', ...parts].join('\n\n');
}
