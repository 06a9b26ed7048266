import './files.css';
import type { Session } from '@farhand/protocol';
import { Link, useSearch } from '@tanstack/react-router';
import { FolderLock } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { queryClient } from '../../../api/query-client.ts';
import { Empty } from '../../../ui/empty.tsx';
import { moveFocusByArrows } from '../../../ui/keys.ts';
import { useFallbackFocus } from '../changes/use-fallback-focus.ts';
import { FileView } from './file-view.tsx';
import { FindFile } from './find-file.tsx';
import { FolderView } from './folder-view.tsx';

/** An agent's edits come in bursts. */
const SETTLE_MS = 500;

type Props = {
  session: Session;
  /** It moves when a file may have changed. */
  lastEdit: number | undefined;
};

function NotAllowed(): ReactNode {
  return (
    <Empty icon={FolderLock} title="Files need the right to drive">
      <p>You may only view this session. Ask its owner to share it to drive.</p>
      <Link className="link" to="." hash="timeline">
        Show the timeline
      </Link>
    </Empty>
  );
}

/** The workspace's folder or file that the address names. */
export function FilesPane({ session, lastEdit }: Props): ReactNode {
  const { file: path = '.', line } = useSearch({ strict: false });
  const pane = useFallbackFocus(`${path}:${line}`, true);

  // biome-ignore lint/correctness/useExhaustiveDependencies: it must run for each edit, and when the machine comes or goes
  useEffect(() => {
    const reread = (): Promise<void> =>
      queryClient.invalidateQueries({ queryKey: ['files', session.id] }, { cancelRefetch: false });
    const timer = setTimeout(reread, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [lastEdit, session.id, session.connectivity]);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only moves the focus among the links in it
    <div
      className="pane files-pane"
      ref={pane}
      tabIndex={-1}
      onKeyDown={(event) => {
        if ((event.target as Element).closest('.file-source')) return;
        moveFocusByArrows(event, pane.current, '.find-file input, .entries a:not([hidden] *)');
      }}
    >
      {session.access !== 'drive' ? (
        <NotAllowed />
      ) : (
        <FindFile key={path} sessionId={session.id} openPath={path}>
          {path === '.' || path.endsWith('/') ? (
            <FolderView session={session} path={path} />
          ) : (
            <FileView session={session} path={path} line={line} />
          )}
        </FindFile>
      )}
    </div>
  );
}
