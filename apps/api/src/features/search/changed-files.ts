import { diffsOf, type EventBody } from '@farhand/protocol';
import { withoutAccents } from './accents.ts';
import type { Term } from './terms.ts';

/** The agents' own tools that write the one file that they name. */
const EDITING_TOOLS = new Set(['Edit', 'MultiEdit', 'NotebookEdit', 'Write', 'replace', 'write_file']);
const PATCHED_FILE = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)/gm;

const isText = (value: unknown): value is string => typeof value === 'string';

/** The files that a turn changed, or that a call asks to change. Only the call's result says whether it did. */
export function pathsChangedBy({ type, data }: EventBody): string[] {
  // In an event that was too large, a list is stored as text.
  if (type === 'turn.changes')
    return [[data.files].flat().map((file) => file?.path), data.otherPaths].flat().filter(isText);
  if (type === 'tool.result' && !data.isError) return diffsOf(data).map(({ path }) => path);
  if (type !== 'tool.call') return [];
  const fields = Object(data.input);
  if (EDITING_TOOLS.has(data.name)) return [fields.file_path, fields.notebook_path].filter(isText);
  const diffs = diffsOf(fields);
  if (diffs.length > 0 || data.name !== 'apply_patch') return diffs.map(({ path }) => path);
  const patch = [data.input, fields.input, fields.patch, fields.command].find(isText) ?? '';
  return [...patch.matchAll(PATCHED_FILE)].map(([, path = '']) => path);
}

/** The index has the words of changed paths a second time in this form, which no word of a text can have. */
export function asChanged(word: string): string {
  return `+${word}`;
}

/** By whole names, with or without the ending: `billing.ts` names neither `billing.tsx` nor `old-billing.ts`. */
function names(term: Term, path: string): boolean {
  const plain = withoutAccents(path.normalize());
  return [...term.spansIn(plain)].some(([start, end]) => {
    const startsName = start === 0 || plain[start - 1] === '/' || plain[start] === '/';
    const rest = plain.slice(end);
    const lacksEnding = !term.isFolder && !plain.slice(start, end).split('/').at(-1)?.includes('.');
    return startsName && (rest === '' || rest.startsWith('/') || (lacksEnding && rest.startsWith('.')));
  });
}

export function pathsNamed(paths: string[], terms: Term[]): string[] {
  return [...new Set(paths)].filter((path) => terms.some((term) => names(term, path)));
}
