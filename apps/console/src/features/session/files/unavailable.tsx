import { FileQuestion, FolderLock, type LucideIcon, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { failedWith } from '../../../api/client.ts';
import { Age } from '../../../ui/age.tsx';
import { Callout } from '../../../ui/callout.tsx';
import { Empty, Pending } from '../../../ui/empty.tsx';
import { Prose } from '../../../ui/prose.tsx';

/** After these, what was read before is no longer true, or no longer this person's to see. */
export function isFinal(error: Error | null): boolean {
  return failedWith(error, 'not_found', 'forbidden', 'conflict', 'invalid_request', 'repo_not_found');
}

function headingOf(error: Error | null): { icon: LucideIcon; title: string } | undefined {
  if (failedWith(error, 'runner_offline')) return { icon: Unplug, title: 'The machine is offline' };
  if (failedWith(error, 'not_found')) return { icon: FileQuestion, title: 'Nothing is there' };
  return isFinal(error) ? { icon: FolderLock, title: 'This cannot be opened' } : undefined;
}

export function Unavailable({ error }: { error: Error | null }): ReactNode {
  const heading = headingOf(error);
  if (!error || !heading) return <Pending error={error} />;
  return (
    <Empty {...heading}>
      <p className="text">
        <Prose>{error.message}</Prose>
      </p>
    </Empty>
  );
}

/** Above what could not be read again. */
export function Outdated({ error, dataUpdatedAt }: { error: Error | null; dataUpdatedAt: number }): ReactNode {
  if (!error) return null;
  return (
    <Callout tone="warn">
      <p>
        This is from <Age at={dataUpdatedAt} />. <Prose>{error.message}</Prose>
      </p>
    </Callout>
  );
}
