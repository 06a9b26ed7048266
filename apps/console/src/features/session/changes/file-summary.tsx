import './file-summary.css';
import type { ChangedFile } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { counted } from '../../../lib/counted.ts';
import type { Tone } from '../../../ui/status.tsx';

const TONES: Record<ChangedFile['status'], Tone> = { added: 'good', modified: 'warn', deleted: 'bad', renamed: 'busy' };

const OMITTED: Record<NonNullable<ChangedFile['omitted']>, string> = {
  binary: 'A binary file.',
  folded: 'This diff is folded for its size.',
  huge: 'Too large to show here. Read it with git in a shell.',
  checkout: 'A submodule or another git checkout. Add it as a repo to review the changes inside it.',
  undone: 'Back as it was when the session started. That is not committed yet.',
  unreadable: 'Farhand may not read this file, or it is not an ordinary one.',
  staged:
    "As last committed, but git's index has it otherwise. A `git commit` in a terminal would commit that, and `git restore --staged` drops it.",
  folder: 'Too many files to list with the rest. If they are generated, add the folder to .gitignore.',
};

const newModeOf = ({ patch }: ChangedFile): string | undefined => /^new mode (\d+)$/m.exec(patch)?.[1];

export function whyNoLines(file: ChangedFile): string {
  if (file.conflict && file.omitted === 'staged')
    return 'As last committed, without the change that was being brought in.';
  if (file.omitted) return OMITTED[file.omitted] ?? 'Its lines cannot be shown here.';
  if (newModeOf(file)) return 'Its mode changed, and its lines did not.';
  if (file.status === 'renamed') return 'Renamed, with no other change.';
  return file.status in TONES ? 'An empty file.' : 'No line changed.';
}

export function endingWords({ lineEndings }: ChangedFile): string {
  return `Its line endings changed ${lineEndings === 'crlf' ? 'from LF to CRLF' : 'from CRLF to LF'}.`;
}

/** What a file's lines do not show. */
export function FileNotes({ file }: { file: ChangedFile }): ReactNode {
  const mode = newModeOf(file);
  return (
    <>
      {file.conflict && <small data-tone="bad">Conflict</small>}
      {file.submoduleBehind && <small data-tone="bad">Submodule is behind</small>}
      {file.omitted === 'staged' && !file.conflict && <small className="hint">Only staged</small>}
      {mode && <small className="hint">{mode === '100755' ? 'Now executable' : 'No longer executable'}</small>}
      {file.lineEndings && <small className="hint">Now {file.lineEndings.toUpperCase()}</small>}
      {file.fileCount !== undefined && <small className="hint">{counted(file.fileCount, 'file')}</small>}
      {file.addsSecret && <small data-tone="bad">Holds a secret</small>}
    </>
  );
}

export function StatusMark({ status }: Pick<ChangedFile, 'status'>): ReactNode {
  return (
    <span className="status-mark" data-tone={TONES[status] ?? 'muted'} role="img" aria-label={status} title={status}>
      {status.charAt(0).toUpperCase()}
    </span>
  );
}

export function LineCounts({ files }: { files: Pick<ChangedFile, 'additions' | 'deletions'>[] }): ReactNode {
  const added = files.reduce((sum, file) => sum + file.additions, 0);
  const removed = files.reduce((sum, file) => sum + file.deletions, 0);
  return (
    <span className="line-counts">
      {added > 0 && <small data-tone="good">+{added.toLocaleString()}</small>}
      {removed > 0 && <small data-tone="bad">−{removed.toLocaleString()}</small>}
    </span>
  );
}
