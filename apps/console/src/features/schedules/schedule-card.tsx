import type { Schedule } from '@farhand/protocol';
import { ChevronDown, ChevronUp, CirclePause, Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client, failedWith } from '../../api/client.ts';
import { useRunners } from '../../api/queries.ts';
import { queryClient } from '../../api/query-client.ts';
import { counted } from '../../lib/counted.ts';
import { newId } from '../../lib/new-id.ts';
import { RunnerRemedy } from '../../shared/machines/connectivity.tsx';
import { modeWords } from '../../shared/sessions/mode-words.ts';
import { Moment } from '../../ui/age.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { ConfirmButton } from '../../ui/confirm-button.tsx';
import { Prose } from '../../ui/prose.tsx';
import { Status, type StatusWords, UNKNOWN_STATUS } from '../../ui/status.tsx';
import { useAction } from '../../ui/use-action.ts';
import { draftOf } from './draft.ts';
import { FiringRow, firingStatus, History, isUnderWay } from './firings.tsx';
import { describeCron } from './when.ts';

const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const reload = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ['schedules'] });

function statusOf({ pausedBecause, last, failures, connectivity }: Schedule): StatusWords {
  if (pausedBecause) return { tone: failures > 0 ? 'bad' : 'muted', label: 'Paused' };
  if (last && isUnderWay(last)) return firingStatus(last);
  if (connectivity !== 'online') return { tone: 'warn', label: 'Machine not online' };
  if (failures > 0) return { tone: 'warn', label: failures > 1 ? `${failures} failures in a row` : 'Failed once' };
  return { tone: 'good', label: 'Scheduled' };
}

function Controls({ schedule, onEdit }: { schedule: Schedule; onEdit(): void }): ReactNode {
  const { id, yours, pausedBecause } = schedule;
  const run = useAction({
    mutationFn: (pressId: string) => client.call('POST /v1/schedules/{id}/run', { id, body: { id: pressId } }),
    onMutate: (): void => toggle.reset(),
    onSettled: reload,
  });
  // A press that got no answer may have started a run, so trying again repeats its id.
  const unanswered = failedWith(run.error, 'unavailable') ? run.variables : undefined;
  const toggle = useAction({
    mutationFn: (action: 'pause' | 'resume') => client.call(`POST /v1/schedules/{id}/${action}`, { id }),
    onMutate: (): void => {
      if (!unanswered) run.reset();
    },
    onSettled: reload,
  });
  const refusalHasPassed = failedWith(run.error, 'busy') && !isUnderWay(schedule.last);

  async function remove(): Promise<void> {
    await client.call('DELETE /v1/schedules/{id}', { id });
    draftOf(schedule).clear();
    await reload();
  }

  return (
    <>
      <div className="schedule-controls">
        {yours && (
          <Button disabled={run.isPending} onClick={() => run.mutate(unanswered ?? newId())}>
            {unanswered ? 'Try again' : run.isPending ? 'Starting…' : 'Run now'}
          </Button>
        )}
        {(yours || !pausedBecause) && (
          <Button disabled={toggle.isPending} onClick={() => toggle.mutate(pausedBecause ? 'resume' : 'pause')}>
            {pausedBecause ? 'Resume' : 'Pause'}
          </Button>
        )}
        {yours && <IconButton label="Edit schedule" icon={Pencil} onClick={onEdit} />}
        <ConfirmButton label="Delete schedule" action="Delete" run={remove}>
          {`${describeCron(schedule.cron)}, in ${schedule.repoName}. Its objective and history are deleted. Its sessions stay, and a run that is under way goes on.`}
        </ConfirmButton>
      </div>
      <ErrorNote error={toggle.error ?? (refusalHasPassed ? null : run.error)} />
    </>
  );
}

type Props = { schedule: Schedule; fresh: boolean; mayChange: boolean; runnerId?: string; onEdit(): void };

export function ScheduleCard({ schedule, fresh, mayChange, runnerId, onEdit }: Props): ReactNode {
  const { id, cron, timeZone, nextAt, pausedBecause, last, skipped } = schedule;
  const [isOpen, setOpen] = useState(false);
  const runner = useRunners().data?.find(({ id }) => id === runnerId);
  const { tone, label } = fresh ? statusOf(schedule) : UNKNOWN_STATUS;
  const when = describeCron(cron);
  const facts = [
    !schedule.yours && `By ${schedule.owner.name}`,
    `${schedule.repoName} on ${schedule.runnerName}`,
    runner?.engines.find(({ name }) => name === schedule.engine)?.label ?? schedule.engine,
    schedule.model,
    schedule.mode && modeWords(schedule.mode),
    schedule.worktree ? 'Fresh worktree' : 'The repo’s own folder',
    `At most ${counted(schedule.maxSteps, 'step')} and ${counted(schedule.maxMinutes, 'minute')}`,
  ];
  return (
    <article className="card schedule" aria-label={`${when}, in ${schedule.repoName}`} data-open={isOpen || undefined}>
      <header>
        <h2 title={cron}>
          {when} <small>{timeZone}</small>
        </h2>
        <Status tone={tone}>{label}</Status>
      </header>
      <p className="text schedule-objective">{schedule.objective}</p>
      <div className="hint">
        <p>{facts.filter(Boolean).join(' · ')}</p>
        {nextAt && (
          <p>
            Next{timeZone !== OWN_ZONE && ', in your own time zone'}: <Moment at={nextAt} />
          </p>
        )}
      </div>
      {pausedBecause && (
        <Callout tone={schedule.failures > 0 ? 'bad' : 'muted'} icon={CirclePause}>
          <p className="text">
            It starts no runs: <Prose>{pausedBecause}</Prose>
          </p>
        </Callout>
      )}
      {skipped > 0 && (
        <Callout tone="warn">{`Skipped ${counted(skipped, 'time')} so far, since its last run has not ended.`}</Callout>
      )}
      {runner && !pausedBecause && <RunnerRemedy runner={runner} />}
      <footer>
        <Button
          look="quiet"
          icon={isOpen ? ChevronUp : ChevronDown}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          History
        </Button>
        {mayChange && <Controls schedule={schedule} onEdit={onEdit} />}
      </footer>
      {(last || isOpen) && (
        <div className="firings">
          {!last && <p className="firing hint">It has not run yet.</p>}
          {last && isOpen && <History id={id} last={last} fresh={fresh} />}
          {last && !isOpen && (
            <ul>
              <FiringRow firing={last} fresh={fresh} />
            </ul>
          )}
        </div>
      )}
    </article>
  );
}
