import type { Diff } from '@farhand/protocol';
import { FileDiff, FolderX } from 'lucide-react';
import type { ReactNode } from 'react';
import { failedWith } from '../../../api/client.ts';
import { counted } from '../../../lib/counted.ts';
import { Button } from '../../../ui/button.tsx';
import { Callout } from '../../../ui/callout.tsx';
import { Empty, Pending } from '../../../ui/empty.tsx';
import { Prose } from '../../../ui/prose.tsx';
import { type ChangesView, turnOf } from './views.ts';

export function Caveats({ diff, view }: { diff: Diff; view: ChangesView }): ReactNode {
  const caveats = [
    diff.otherSessions > 0 &&
      !turnOf(view) &&
      `This folder is shared with ${counted(diff.otherSessions, 'other live session')}, whose changes show here too.`,
    diff.startUnknown &&
      view === 'all' &&
      'The machine no longer knows where this session started, so only uncommitted changes show.',
    diff.noStartCheckpoint &&
      'There is no checkpoint from the start of this session, so work that was uncommitted before it shows here too.',
    diff.unlisted > 0 && `Not listed: ${counted(diff.unlisted, 'more file')}. Add generated folders to .gitignore.`,
  ].filter(Boolean);
  return caveats.length > 0 && <Callout tone="warn">{caveats.join(' ')}</Callout>;
}

export function Unavailable({ error, isAway }: { error: Error | null; isAway: boolean }): ReactNode {
  if (isAway) {
    return (
      <Empty icon={FileDiff} title="The changes are on the machine">
        <p>They will show here when it is back.</p>
      </Empty>
    );
  }
  if (!error || !failedWith(error, 'conflict')) return <Pending error={error} />;
  const [ours = '', ...theirs] = error.message.split(' Git said:\n');
  return (
    <Empty icon={FolderX} title="No changes to show">
      <p className="text">
        <Prose>{ours}</Prose>
      </p>
      <pre className="text hint">{theirs}</pre>
    </Empty>
  );
}

type Props = { diff: Diff; view: ChangesView; onView(view: ChangesView): void };

/** For a view that has no files. */
export function NoChanges({ diff, view, onView }: Props): ReactNode {
  if (view !== 'all') {
    return (
      <Empty icon={FileDiff} title={turnOf(view) ? 'This turn changed no file' : 'Everything is committed'}>
        <Button onClick={() => onView('all')}>Show all changes</Button>
      </Empty>
    );
  }
  return (
    <Empty icon={FileDiff} title="No changes yet">
      <p>Files that are added, edited or removed in this session's folder will show here.</p>
      {diff.uncommitted > 0 && (
        <Button onClick={() => onView('uncommitted')}>Show {counted(diff.uncommitted, 'uncommitted file')}</Button>
      )}
    </Empty>
  );
}
