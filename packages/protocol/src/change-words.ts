import type { ChangeTotals, FilesRestored } from './checkpoints.ts';

const MAX_NAMED = 5;
const PROMPT_CHARACTERS = 60;

export function countFiles(count: number): string {
  return `${count} ${count === 1 ? 'file' : 'files'}`;
}

/** The first few of `count` paths, for a sentence. */
export function someOf(paths: string[], most: number = MAX_NAMED, count: number = paths.length): string {
  const named = paths.slice(0, most);
  return `${named.join(', ')}${count > named.length ? ` and ${count - named.length} more` : ''}`;
}

/** What a turn goes by: the start of its prompt, on one line. */
export function describePrompt({ prompt }: { prompt: string | null }): string {
  const characters = [...(prompt?.trim().replace(/\s+/g, ' ') || 'Begun by the agent')];
  return characters.slice(0, PROMPT_CHARACTERS).join('') + (characters.length > PROMPT_CHARACTERS ? '…' : '');
}

export function describeTotals({ files, additions, deletions }: ChangeTotals): string {
  return `${countFiles(files)}, +${additions} -${deletions}`;
}

export function describeTurnChanges(totals: ChangeTotals, files: { path: string }[]): string {
  const paths = files.map(({ path }) => path);
  return `The turn changed ${describeTotals(totals)}: ${paths.slice(0, MAX_NAMED).join(', ')}${paths.length > MAX_NAMED ? ' and more' : ''}`;
}

function deedOf({ target, partial }: FilesRestored): string {
  if (target === 'checkpoint') return `reversed ${partial ? 'part of ' : ''}an undo or a discard`;
  if (target === 'scope' || partial) return 'discarded changes';
  return target === 'beforeTurn' ? 'undid all since a turn' : 'undid a turn';
}

export function describeRestore(restore: FilesRestored & { by: { name: string } }): string {
  const { by, elsewhere, paths, count } = restore;
  return `${by.name} ${deedOf(restore)}${elsewhere ? ', from another session' : ''}: ${someOf(paths, MAX_NAMED, count)}`;
}

/** Part of the error for a write that got no answer from its machine. */
export const MAY_BE_DONE = 'It may have done this all the same.';
