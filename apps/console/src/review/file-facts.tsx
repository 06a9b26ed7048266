import type { ChangedFile } from '@farhand/protocol';
import type { ReactNode } from 'react';
import type { Tone } from '../ui/status.tsx';

const TONES: Record<ChangedFile['status'], Tone> = { added: 'good', modified: 'warn', deleted: 'bad', renamed: 'busy' };

export const counted = (count: number, thing: string): string =>
  `${count.toLocaleString()} ${thing}${count === 1 ? '' : 's'}`;

export function StatusMark({ status }: Pick<ChangedFile, 'status'>): ReactNode {
  return (
    <span className="status-mark" data-tone={TONES[status]} role="img" aria-label={status} title={status}>
      {status.charAt(0).toUpperCase()}
    </span>
  );
}

export function LineCounts({ files }: { files: ChangedFile[] }): ReactNode {
  const added = files.reduce((sum, file) => sum + file.additions, 0);
  const removed = files.reduce((sum, file) => sum + file.deletions, 0);
  return (
    <span className="line-counts">
      {added > 0 && <small data-tone="good">+{added.toLocaleString()}</small>}
      {removed > 0 && <small data-tone="bad">−{removed.toLocaleString()}</small>}
    </span>
  );
}
