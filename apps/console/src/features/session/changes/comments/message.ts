import { type ChangedFile, type CommentContent, FIX_REQUESTS } from '@farhand/protocol';
import { patchLines } from '../patch-lines.ts';
import { lineOf } from './anchor.ts';

/** What a comment says now. Half-written text counts, since it is on the screen. */
export const wordsOf = ({ text, draft }: CommentContent): string => draft?.trim() || text.trim();

/** Each comment names the place that its line has now among `files`. */
export function asMessage(comments: CommentContent[], files: ChangedFile[]): string {
  const parts = comments
    .map((comment) => {
      const now = lineOf(comment.line, patchLines(files.find(({ path }) => path === comment.path)?.patch ?? ''));
      return { ...comment, now, number: (now ?? comment.line).number };
    })
    .sort((a, b) => a.path.localeCompare(b.path) || a.number - b.number)
    .map((comment) => {
      const { path, number, line, now } = comment;
      const note = line.sign === '-' ? ' (a line that was removed)' : now ? '' : ' (when I wrote this)';
      return `${path}:${number}${note}\n> ${line.text.trim()}\n${wordsOf(comment)}`;
    });
  return [FIX_REQUESTS.ownComments, ...parts].join('\n\n');
}
