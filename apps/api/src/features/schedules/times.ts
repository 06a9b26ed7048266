import type { ScheduleTiming } from '@farhand/protocol';
import { type CronExpression, CronExpressionParser } from 'cron-parser';

const DAY_MS = 86_400_000;

/** How far a zone's clocks are ahead of UTC at an instant. */
type Offset = (instant: number) => number;

function offsetIn(timeZone: string): Offset {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (instant) => {
    const [, sign, hours = 0, minutes = 0] = format.format(instant).match(/GMT([+-])(\d\d):(\d\d)/) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
}

/** The offsets a day before and a day after. They differ only near a change of the clocks. */
function offsetsAround(offset: Offset, instant: number): [number, number] {
  return [offset(instant - DAY_MS), offset(instant + DAY_MS)];
}

/**
 * The library reads the expression on a clock that never changes. In a zone it skips or repeats some times, depending
 * on where it starts from.
 */
export function onPlainClock(cron: string, after: number): CronExpression {
  return CronExpressionParser.parse(cron, { tz: 'UTC', currentDate: new Date(after) });
}

/** When a zone's clocks show this reading. If they jump over it, when they would have shown it. */
function instantsOf(offset: Offset, reading: number): number[] {
  const [before, after] = offsetsAround(offset, reading);
  const shown = [...new Set([reading - before, reading - after])].filter((at) => at + offset(at) === reading);
  return shown.length > 0 ? shown : [reading - before];
}

/**
 * The first time after an instant, or undefined if there is none. An hour that the clocks repeat counts once, unless
 * the expression is for every hour, which keeps its pace.
 */
export function nextTime({ cron, timeZone }: ScheduleTiming, after: Date): Date | undefined {
  const offset = offsetIn(timeZone);
  const from = after.getTime();
  const readings = onPlainClock(cron, from + Math.min(...offsetsAround(offset, from)));
  const isEveryHour = readings.fields.hour.values.length === 24;
  let first = Infinity;
  // Near a change, a later reading may be an earlier instant.
  for (let lastToTry = Infinity; readings.hasNext(); ) {
    const reading = readings.next().getTime();
    const instants = instantsOf(offset, reading).slice(0, isEveryHour ? 2 : 1);
    first = Math.min(first, ...instants.filter((at) => at > from));
    if (first < Infinity) lastToTry = first + Math.max(...offsetsAround(offset, first));
    if (reading >= lastToTry) break;
  }
  return first < Infinity ? new Date(first) : undefined;
}

/** At most `count` times after an instant, and none later than `until`. */
export function nextTimes(timing: ScheduleTiming, after: Date, count: number, until?: Date): Date[] {
  const times: Date[] = [];
  while (times.length < count) {
    const next = nextTime(timing, times.at(-1) ?? after);
    if (!next || (until && next > until)) break;
    times.push(next);
  }
  return times;
}

/** "2027-03-01 07:00", as the zone's clocks show it. */
export function clockTime(at: Date, timeZone: string): string {
  return new Date(at.getTime() + offsetIn(timeZone)(at.getTime())).toISOString().slice(0, 16).replace('T', ' ');
}
