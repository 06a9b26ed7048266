import type { Firing, FiringHold, FiringState } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { watched } from '../../api/watched.ts';
import { Moment } from '../../ui/age.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Prose } from '../../ui/prose.tsx';
import { Status, type StatusWords, UNKNOWN_STATUS } from '../../ui/status.tsx';

const STATES: Record<FiringState, StatusWords> = {
  waiting: { tone: 'warn', label: 'Waiting' },
  running: { tone: 'busy', label: 'Running' },
  done: { tone: 'good', label: 'Done' },
  failed: { tone: 'bad', label: 'Failed' },
  stopped: { tone: 'muted', label: 'Stopped' },
  skipped: { tone: 'muted', label: 'Skipped' },
};

const HOLDS: Record<FiringHold, StatusWords> = {
  person: { tone: 'warn', label: 'Needs you' },
  paused: { tone: 'warn', label: 'Run paused' },
  other: STATES.waiting,
};

export function isUnderWay(firing: Firing | null): boolean {
  return firing?.state === 'waiting' || firing?.state === 'running';
}

export function firingStatus({ state, hold }: Firing): StatusWords {
  return (hold ? HOLDS[hold] : STATES[state]) ?? UNKNOWN_STATUS;
}

function factsOf({ byHand, times, worktree }: Firing): string {
  const facts = [
    byHand && 'Run by hand',
    times > 1 && `Stands for ${times} times`,
    worktree?.fate === 'kept' && `Its work is on ${worktree.branch}`,
    worktree?.fate === 'removed' && 'Worktree removed',
  ];
  return facts.map((fact) => (fact ? ` · ${fact}` : '')).join('');
}

export function FiringRow({ firing, fresh }: { firing: Firing; fresh: boolean }): ReactNode {
  const { tone, label } = fresh || !isUnderWay(firing) ? firingStatus(firing) : UNKNOWN_STATUS;
  return (
    <li className="firing">
      <Status tone={tone}>{label}</Status>
      <div>
        <p className="hint">
          <Moment at={firing.dueAt} isPast />
          {factsOf(firing)}
        </p>
        {firing.late && (
          <p className="text" data-tone="warn">
            <Prose>{firing.late}</Prose>
          </p>
        )}
        <p className="text">
          <Prose>{firing.reason}</Prose>
        </p>
      </div>
      {firing.sessionId && (
        <Link className="link" to="/sessions/$sessionId" params={{ sessionId: firing.sessionId }}>
          Open session
        </Link>
      )}
    </li>
  );
}

/** Every firing that is kept. `last` stands in until they have loaded. */
export function History({ id, last, fresh }: { id: string; last: Firing; fresh: boolean }): ReactNode {
  const firings = useQuery({
    queryKey: ['schedules', id, 'firings'],
    queryFn: watched((api) => api.list('GET /v1/schedules/{id}/firings', { id })),
    gcTime: 0,
  });
  return (
    <>
      <ul>
        {(firings.data ?? [last]).map((firing) => (
          <FiringRow key={firing.id} firing={firing} fresh={fresh} />
        ))}
      </ul>
      <ErrorNote error={firings.error} />
    </>
  );
}
