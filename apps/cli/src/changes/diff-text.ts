import { type ChangedFile, countFiles, type Diff, describeTotals } from '@farhand/protocol';
import { oneLine, plainText, table } from '../terminal/print.ts';

const OMITTED: Record<string, string> = {
  binary: 'a binary file',
  huge: 'too large to show',
  checkout: 'another git checkout, or a submodule with changes inside',
  undone: 'back as it was at the start, which is not committed yet',
  unreadable: 'not readable',
  staged:
    'as last committed, but staged otherwise: `git commit` would commit that, and `git restore --staged` drops it',
};

function noteOn({ omitted, fileCount, lineEndings, conflict, submoduleBehind }: ChangedFile): string | undefined {
  if (conflict) return 'in conflict: a commit would take it as it is now';
  if (submoduleBehind) return 'a submodule that is behind: a commit would take back its newer commits';
  if (fileCount !== undefined) return `a folder of ${countFiles(fileCount)}`;
  if (lineEndings) return `its line endings changed to ${lineEndings.toUpperCase()}`;
  return OMITTED[omitted ?? ''];
}

const nameOf = ({ path, oldPath }: ChangedFile): string => (oldPath ? `${oldPath} -> ${path}` : path);

export function patchText(file: ChangedFile): string {
  const note = noteOn(file);
  const line = note && oneLine(`# ${nameOf(file)} (${file.status}): ${note}`);
  return [line, plainText(file.patch).replace(/\n$/, '')].filter(Boolean).join('\n');
}

export function statText({ files, totals }: Diff): string {
  const rows = files.map((file) => [
    file.status,
    `+${file.additions} -${file.deletions}`,
    nameOf(file),
    noteOn(file) ?? '',
  ]);
  return `${table(['STATUS', 'LINES', 'FILE', ''], rows)}\n${describeTotals(totals)}`;
}

/** What a person should know beside the changes. */
export function caveatsOf({ files, unlisted, startUnknown, noStartCheckpoint, otherSessions }: Diff): string[] {
  return [
    unlisted > 0 && `Not listed: ${countFiles(unlisted)} more.`,
    startUnknown && 'The machine no longer knows where this session started, so only uncommitted changes show.',
    noStartCheckpoint &&
      'There is no checkpoint from the start of this session, so work that was uncommitted before it shows here too.',
    otherSessions > 0 && files.length > 0 && 'Other sessions are running in this folder, and their changes show too.',
  ].flatMap((caveat) => caveat || []);
}
