import './landing.css';
import { type BaseStanding, type Merged, type Session, someOf } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { client, failedWith } from '../../../api/client.ts';
import { queryClient, READ_ONCE } from '../../../api/query-client.ts';
import { counted } from '../../../lib/counted.ts';
import { useRequestIds } from '../../../lib/use-request-ids.ts';
import { WHILE_GIT_IS_BUSY } from '../../../shared/git/git-error.tsx';
import { WriteFailure } from '../../../shared/git/write-failure.tsx';
import { Button } from '../../../ui/button.tsx';
import { Callout } from '../../../ui/callout.tsx';
import { Pending } from '../../../ui/empty.tsx';
import { Modal } from '../../../ui/modal.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { conflictMessage } from './agent-messages.ts';
import { SendToAgent, takesProse } from './send-to-agent.tsx';

type Kind = 'update' | 'merge';
type Props = {
  kind: Kind;
  base: string;
  session: Session;
  onClose(): void;
  onDone(words: string, warning?: string): void;
};

function planWords(kind: Kind, { base, branch, ahead, behind }: BaseStanding): string {
  const own = branch ?? 'this checkout';
  const [count, from, into] = kind === 'update' ? [behind, base, own] : [ahead, own, base];
  if (count === 0) return `There is nothing to do: ${into} has every commit of ${from}.`;
  return `This merges ${counted(count, 'commit')} from ${from} into ${into}.`;
}

function doneWords(kind: Kind, { base, commits }: Merged, machine: string): string {
  if (commits === 0) return kind === 'update' ? `Already up to date with ${base}` : `Already merged into ${base}`;
  if (kind === 'update') return `Brought in ${counted(commits, 'commit')} from ${base}`;
  return `Merged ${counted(commits, 'commit')} into ${base} on ${machine}. It is not pushed.`;
}

function submoduleWords({ submodulesBehind: paths = [] }: Merged): string | undefined {
  if (paths.length === 0) return undefined;
  return `${counted(paths.length, 'submodule')} could not be moved along: ${someOf(paths)}. Run \`git submodule update\` where the merge landed, before you commit there.`;
}

function Conflicts({ standing, session }: { standing: BaseStanding; session: Session }): ReactNode {
  const { base, conflicts } = standing;
  return (
    <Callout tone="warn" role="alert" title={`${counted(conflicts.length, 'file')} in conflict with ${base}`}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ul className="text conflict-files" aria-label="Files in conflict" tabIndex={0}>
        {conflicts.map((path) => (
          <li key={path}>
            <code>{path}</code>
          </li>
        ))}
      </ul>
      <p>
        Nothing was changed.
        {!takesProse(session) && ` Merge ${base} in a terminal there, or start an agent in this workspace to do it.`}
      </p>
    </Callout>
  );
}

/** Update from the base branch, or merge into it. It says first what will happen. */
export function BaseDialog({ kind, base: listedBase, session, onClose, onDone }: Props): ReactNode {
  const { id, runnerName, engineLabel } = session;
  const query = useQuery({
    queryKey: ['base', id],
    queryFn: () => client.call('GET /v1/sessions/{id}/base', { id }),
    ...READ_ONCE,
  });
  const standing = query.data;
  const idFor = useRequestIds();
  const act = useAction({
    mutationFn: ({ base, branch, head }: BaseStanding) =>
      client.call(`POST /v1/sessions/{id}/${kind}`, {
        id,
        body: { id: idFor([base, branch, head]), shown: { base, branch, head } },
      }),
    ...WHILE_GIT_IS_BUSY,
    onError: (failure) => failedWith(failure, 'conflict') && query.refetch(),
    async onSettled(merged) {
      await queryClient.invalidateQueries({ queryKey: ['diff', id] });
      if (merged) onDone(doneWords(kind, merged, runnerName), submoduleWords(merged));
    },
  });
  const base = standing?.base ?? listedBase;
  const hasWork = standing !== undefined && (kind === 'update' ? standing.behind : standing.ahead) > 0;
  const hasConflicts = hasWork && standing.conflicts.length > 0;
  const [verb, doing] = kind === 'update' ? ['Update', 'Updating…'] : ['Merge', 'Merging…'];
  return (
    <Modal
      title={kind === 'update' ? `Update from ${base}` : `Merge into ${base}`}
      description={
        kind === 'update' ? 'It pushes nothing.' : `It moves ${base} on ${runnerName} only, and does not push it.`
      }
      onClose={onClose}
    >
      {!standing && <Pending error={query.error} />}
      {standing?.goneBase && (
        <Callout tone="warn" title={`Its base, ${standing.goneBase}, no longer exists`}>
          <p>This uses the default branch, {base}, in its place.</p>
        </Callout>
      )}
      {standing &&
        (hasConflicts ? <Conflicts standing={standing} session={session} /> : <p>{planWords(kind, standing)}</p>)}
      {kind === 'merge' && standing && standing.uncommitted > 0 && !hasConflicts && (
        <Callout tone="warn">
          <p>
            The uncommitted changes in {counted(standing.uncommitted, 'file')} stay behind. Commit them first to merge
            them.
          </p>
        </Callout>
      )}
      {kind === 'merge' && hasWork && standing.outside > 0 && !hasConflicts && (
        <Callout tone="warn">
          <p>
            Its commits also change {counted(standing.outside, 'file')} outside this repo's folder, which Changes does
            not show.
          </p>
        </Callout>
      )}
      {standing?.notFetched && (
        <Callout tone="warn" title={`${base} could not be fetched, so this is as of the last fetch`}>
          <pre className="text git-words">{standing.notFetched}</pre>
        </Callout>
      )}
      {!hasConflicts && <WriteFailure sessionId={id} write={act} />}
      <footer>
        <Button onClick={onClose}>Cancel</Button>
        {!standing && query.error && <Button onClick={() => query.refetch()}>Try again</Button>}
        {hasConflicts && (
          <SendToAgent
            session={session}
            look="primary"
            text={conflictMessage(standing)}
            onSent={() => onDone(`Asked ${engineLabel} to resolve the conflicts with ${base}`)}
          >
            {`Hand to ${engineLabel}`}
          </SendToAgent>
        )}
        {hasWork && !hasConflicts && (
          <Button look="primary" disabled={act.isPending} onClick={() => act.mutate(standing)}>
            {act.isPending ? doing : verb}
          </Button>
        )}
      </footer>
    </Modal>
  );
}
