import { Failure, isZoneName, MIN_SCHEDULE_MINUTES, type ScheduleTiming } from '@farhand/protocol';
import { nextTime, onPlainClock } from './times.ts';

const DAY_MS = 86_400_000;
/** How far ahead two days in a row are looked for. It takes in a leap day. */
const DAYS_TRIED = 4 * 366;

const SHORTHANDS: Record<string, string> = {
  '@HOURLY': '0 * * * *',
  '@DAILY': '0 0 * * *',
  '@MIDNIGHT': '0 0 * * *',
  '@WEEKLY': '0 0 * * 0',
  '@MONTHLY': '0 0 1 * *',
  '@YEARLY': '0 0 1 1 *',
  '@ANNUALLY': '0 0 1 1 *',
};

const FIELDS = [
  { key: 'minute', name: 'minute', values: '0 to 59', size: 60, within: 'hour' },
  { key: 'hour', name: 'hour', values: '0 to 23', size: 24, within: 'day' },
  { key: 'dayOfMonth', name: 'day of the month', values: '1 to 31', size: 31, within: 'month' },
  { key: 'month', name: 'month', values: '1 to 12 or JAN to DEC', size: 12, within: 'year' },
  { key: 'dayOfWeek', name: 'day of the week', values: '0 to 7 or SUN to SAT', size: 7, within: 'week' },
] as const;
type Field = (typeof FIELDS)[number];

/** The words in zones' names that have a capital after their first letter. */
const ZONE_WORDS = 'ACT BajaNorte BajaSur ComodRivadavia DeNoronha EasterIsland GMT IN LHI NSW UCT US UTC'.split(' ');

function invalid(message: string): Failure {
  return new Failure('invalid_request', message);
}

function parses(cron: string): boolean {
  try {
    return Boolean(onPlainClock(cron, 0));
  } catch {
    return false;
  }
}

function alone(field: Field, text: string): string {
  return FIELDS.map((each) => (each === field ? text : '*')).join(' ');
}

/** The library refuses a list that names a value twice, which cron allows. */
function withoutRepeats(field: Field, text: string): string {
  const items = text.split(',');
  if (parses(alone(field, text)) || text.includes('#') || !items.every((item) => item && parses(alone(field, item))))
    return text;
  const sets = items.map((item) => {
    const { values } = onPlainClock(alone(field, item), 0).fields[field.key];
    return new Set(values.map((value) => (field.key === 'dayOfWeek' && value === 7 ? '0' : String(value))));
  });
  const all = [...new Set(sets.flatMap((set) => [...set]))].sort(new Intl.Collator('en', { numeric: true }).compare);
  return items.find((_, place) => sets[place]?.size === all.length) ?? all.join(',');
}

function checkField(field: Field, typed: string): string {
  const { name, values, size, within } = field;
  const refusal = (cause: string): Failure => invalid(`The ${name} cannot be "${typed}". ${cause}`);
  const text = withoutRepeats(field, typed);
  // The library takes H for a value that it draws anew each time.
  if (/(^|,)H/.test(typed) || !parses(alone(field, text)))
    throw refusal(`Use ${values}, a list, a rising range, a step or *.`);
  if (typed.split(',').some((item) => Number(item.split('/')[1]) > size))
    throw refusal(`A step starts again each ${within}, so it is at most ${size}.`);
  return text;
}

function fieldsOf(typed: string): string[] {
  const text = typed.trim().toUpperCase();
  if (text.startsWith('@') && !SHORTHANDS[text])
    throw invalid(`${typed.trim()} is not known. Use @hourly, @daily, @weekly, @monthly, @yearly or five fields.`);
  const fields = (SHORTHANDS[text] ?? text).replace(/,\s+/g, ',').match(/\S+/g) ?? [];
  if (fields.length !== FIELDS.length) {
    const wanted = 'minute, hour, day of the month, month and day of the week, as in "0 7 * * MON-FRI"';
    const seconds = fields.length === 6 ? ' There is none for seconds or years.' : '';
    throw invalid(`A cron expression has five fields, and this has ${fields.length}. Give ${wanted}.${seconds}`);
  }
  return FIELDS.map((field, place) => checkField(field, fields[place] ?? ''));
}

function hasTwoDaysInARow([, , ...days]: string[]): boolean {
  const end = Date.now() + DAYS_TRIED * DAY_MS;
  let before = 0;
  for (const day of onPlainClock(['0', '0', ...days].join(' '), Date.now())) {
    if (day.getTime() - before === DAY_MS) return true;
    before = day.getTime();
    if (before > end) break;
  }
  return false;
}

/** In minutes, between two times in a row. */
function shortestGap(fields: string[]): number {
  const { hour, minute } = onPlainClock(fields.join(' '), 0).fields;
  const day = hour.values.flatMap((hours) => minute.values.map((minutes) => hours * 60 + minutes));
  const times = [...new Set(day)].sort((a, b) => a - b);
  const withinDay = Math.min(...times.slice(1).map((time, place) => time - (times[place] ?? 0)));
  const overMidnight = 24 * 60 + Math.min(...times) - Math.max(...times);
  return overMidnight < Math.min(withinDay, MIN_SCHEDULE_MINUTES) && hasTwoDaysInARow(fields)
    ? overMidnight
    : withinDay;
}

function checkZone(typed: string): string {
  const name = typed.trim().replace(/\s+/g, '_');
  if (!isZoneName(name))
    throw invalid(`"${typed.trim()}" is not the name of a time zone. Give one such as Europe/Paris, or UTC.`);
  const known = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  // For Europe/Kyiv and the like, it answers with a name that is no longer used.
  if (known.toLowerCase() === name.toLowerCase()) return known;
  const spell = (word: string): string =>
    ZONE_WORDS.find((each) => each.toLowerCase() === word) ?? word.charAt(0).toUpperCase() + word.slice(1);
  return name.toLowerCase().replace(/[a-z]+/g, spell);
}

/** The expression and the zone in their plain form. It refuses, with the cause, what a schedule cannot have. */
export function checkTiming(typed: ScheduleTiming): ScheduleTiming {
  const fields = fieldsOf(typed.cron);
  const timing = { cron: fields.join(' '), timeZone: checkZone(typed.timeZone) };
  if (!parses(timing.cron) || !nextTime(timing, new Date()))
    throw invalid(`"${timing.cron}" never fires, since none of its months has such a day.`);
  const gap = shortestGap(fields);
  if (gap < MIN_SCHEDULE_MINUTES) {
    const apart = `${gap} ${gap === 1 ? 'minute' : 'minutes'} apart`;
    throw invalid(
      `"${timing.cron}" has times ${apart}. A schedule fires at most every ${MIN_SCHEDULE_MINUTES} minutes.`,
    );
  }
  return timing;
}
