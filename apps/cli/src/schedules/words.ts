import { type Firing, type Schedule, shortId } from '@farhand/protocol';
import { oneLine, table } from '../terminal/print.ts';

const OBJECTIVE_WIDTH = 50;

/** "Mon 2027-03-01 07:00", as the clocks of the schedule's zone show it. */
export function inZone(time: string, timeZone: string): string {
  const at = new Date(time);
  const weekday = at.toLocaleString('en', { timeZone, weekday: 'short' });
  return `${weekday} ${at.toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' })}`;
}

function outcome({ state, late, times }: Firing): string {
  if (state === 'skipped' && times > 1) return `skipped ${times} times`;
  return late ? `${state}, late` : state;
}

function shorten(text: string): string {
  const characters = [...oneLine(text)];
  return characters.slice(0, OBJECTIVE_WIDTH).join('') + (characters.length > OBJECTIVE_WIDTH ? '…' : '');
}

export function scheduleTable(schedules: Schedule[]): string {
  const rows = schedules.map(({ id, repoName, yours, owner, cron, timeZone, nextAt, last, objective }) => [
    shortId(id),
    yours ? repoName : `${repoName} (${owner.name})`,
    `${cron} ${timeZone}`,
    nextAt ? inZone(nextAt, timeZone) : 'paused',
    last ? outcome(last) : '',
    shorten(objective),
  ]);
  const notes = schedules.flatMap(({ id, pausedBecause, last }) => {
    if (pausedBecause) return oneLine(`${shortId(id)} is paused: ${pausedBecause}`);
    return last?.state === 'waiting' ? oneLine(`${shortId(id)}: ${last.reason}`) : [];
  });
  return [table(['ID', 'REPO', 'WHEN', 'NEXT', 'LAST', 'OBJECTIVE'], rows), ...notes].join('\n');
}

export function describeSchedule(schedule: Schedule, times: string[]): string {
  const { id, cron, timeZone, repoName, runnerName, engine, model, mode, worktree, pausedBecause } = schedule;
  const agent = [engine, model, mode].filter(Boolean).join(', ');
  const place = worktree ? 'in a fresh worktree' : "in the repo's own folder";
  return [
    `Schedule ${shortId(id)}: ${cron} in ${timeZone}.`,
    `It runs ${agent} in ${repoName} on ${runnerName}, ${place}.`,
    `Objective: ${schedule.objective}`,
    pausedBecause ? `Paused: ${pausedBecause}` : `Next: ${times.map((time) => inZone(time, timeZone)).join(', ')}.`,
  ]
    .map(oneLine)
    .join('\n');
}

export function firingTable(firings: Firing[], timeZone: string): string {
  const rows = firings.map((firing) => [
    inZone(firing.dueAt, timeZone) + (firing.byHand ? ' (by hand)' : ''),
    outcome(firing),
    firing.sessionId ? shortId(firing.sessionId) : '',
    firing.worktree?.fate === 'removed' ? 'removed' : (firing.worktree?.branch ?? ''),
    [firing.late, firing.reason].filter(Boolean).join(' '),
  ]);
  return table(['DUE', 'STATE', 'SESSION', 'WORKTREE', 'REASON'], rows);
}
