import './workspace-dialog.css';
import type { Session } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { Sparkles, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLiveSessions, usePaged } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Modal } from '../../ui/modal.tsx';
import { Status } from '../../ui/status.tsx';
import { useReopenOptions } from './abilities.ts';
import { sessionName, sessionStatus } from './session-words.ts';
import { startBeside, useOpenShell } from './start-beside.ts';

type Props = { session: Session; onClose(): void };

/** The sessions that work, or worked, in the same folder as this one. */
export function WorkspaceDialog({ session, onClose }: Props): ReactNode {
  const { repoId, workspaceId } = session;
  const live = useLiveSessions();
  const fresh = useFresh(live);
  const ended = usePaged(['sessions', 'workspace', workspaceId], (api, page) =>
    api.call('GET /v1/sessions', { query: { ...page, repoId, workspaceId, state: 'ended' } }),
  );
  const running = live.data?.filter((each) => each.workspaceId === workspaceId) ?? [];
  const earlier = ended.data?.filter(({ id, successorId }) => !successorId && !running.some((each) => each.id === id));
  const { mayStart } = useReopenOptions(session);
  const shell = useOpenShell(session, onClose);
  const folder = session.worktree ? `the worktree of ${session.branch ?? session.repoName}` : session.repoName;
  return (
    <Modal title="Sessions in this folder" description={`They share the files in ${folder}.`} onClose={onClose}>
      <ul className="card workspace-sessions">
        {[...running, ...(earlier ?? [])].map((each) => {
          const { tone, label } = sessionStatus(each, fresh);
          const isThis = each.id === session.id;
          return (
            <li key={each.id}>
              <Link className="row" to="/sessions/$sessionId" params={{ sessionId: each.id }} onClick={onClose}>
                {each.agent ? <Sparkles /> : <SquareTerminal />}
                <strong className="clip">{sessionName(each)}</strong>
                {isThis && <span className="row-note">This one</span>}
                <Status tone={tone}>{label}</Status>
              </Link>
            </li>
          );
        })}
      </ul>
      {ended.hasNextPage && (
        <Button look="quiet" disabled={ended.isFetchingNextPage} onClick={() => ended.fetchNextPage()}>
          Show older
        </Button>
      )}
      <ErrorNote error={shell.error ?? ended.error} />
      {mayStart && (
        <footer>
          <Button icon={SquareTerminal} disabled={shell.isPending} onClick={() => shell.mutate()}>
            Open a shell here
          </Button>
          <Button
            icon={Sparkles}
            onClick={() => {
              onClose();
              startBeside(session);
            }}
          >
            Start an agent here…
          </Button>
        </footer>
      )}
    </Modal>
  );
}
