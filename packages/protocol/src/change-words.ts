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

export function describeRestore({ by, paths, count }: FilesRestored & { by: { name: string } }): string {
  return `${by.name} put back ${someOf(paths, MAX_NAMED, count)}`;
}
