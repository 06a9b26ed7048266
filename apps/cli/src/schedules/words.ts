import { type Firing, type FiringHold, type Schedule, shortId } from '@farhand/protocol';
import { oneLine, table } from '../terminal/print.ts';

const OBJECTIVE_WIDTH = 50;
const HOLDS: Record<FiringHold, string> = { person: 'needs you', paused: 'run paused', other: 'waiting' };

/** "Mon 2027-03-01 07:00", as the clocks of the schedule's zone show it. */
export function inZone(time: string, timeZone: string): string {
  const at = new Date(time);
  const weekday = at.toLocaleString('en', { timeZone, weekday: 'short' });
  return `${weekday} ${at.toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' })}`;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function outcome({ state, hold, late, times }: Firing): string {
  if (state === 'skipped' && times > 1) return `skipped ${times} times`;
  const words = (hold && HOLDS[hold]) ?? state;
  return late ? `${words}, late` : words;
}

/** Why it starts no run now. */
function notesOn({ id, pausedBecause, last, skipped }: Schedule): string[] {
  const notes = [
    pausedBecause && `${shortId(id)} starts no runs: ${pausedBecause}`,
    (last?.state === 'waiting' || last?.hold) && `${shortId(id)}: ${last.reason}`,
    skipped > 0 && `${shortId(id)} has skipped ${counted(skipped, 'time')} so far, since its last run has not ended.`,
  ];
  return notes.flatMap((note) => (note ? oneLine(note) : []));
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
  return [table(['ID', 'REPO', 'WHEN', 'NEXT', 'LAST', 'OBJECTIVE'], rows), ...schedules.flatMap(notesOn)].join('\n');
}

export function describeSchedule(schedule: Schedule, times: string[]): string {
  const { id, cron, timeZone, repoName, runnerName, engine, model, mode, worktree, pausedBecause } = schedule;
  const limits = `${counted(schedule.maxSteps, 'step')} and ${counted(schedule.maxMinutes, 'minute')}`;
  const place = worktree ? 'in a fresh worktree' : "in the repo's own folder";
  return [
    `Schedule ${shortId(id)}: ${cron} in ${timeZone}.`,
    `It runs ${engine} in ${repoName} on ${runnerName}, ${place}.`,
    `Model: ${model ?? 'default'}. Mode: ${mode ?? 'default'}. At most ${limits}.`,
    `Objective: ${schedule.objective}`,
    pausedBecause
      ? `It starts no runs: ${pausedBecause}`
      : `Next: ${times.map((time) => inZone(time, timeZone)).join(', ')}.`,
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
