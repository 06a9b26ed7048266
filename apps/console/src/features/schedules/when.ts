import cronstrue from 'cronstrue';

export const REPEATS = {
  weekdays: 'Every weekday',
  daily: 'Every day',
  weekly: 'Every week',
  monthly: 'Every month',
  hourly: 'Every hour',
  custom: 'Cron expression',
};
export type Repeat = keyof typeof REPEATS;

/** By their numbers in cron. */
export const WEEKDAYS: Record<string, string> = {
  0: 'Sunday',
  1: 'Monday',
  2: 'Tuesday',
  3: 'Wednesday',
  4: 'Thursday',
  5: 'Friday',
  6: 'Saturday',
};

/** Only those that every month has. */
export const MONTH_DAYS: Record<string, string> = Object.fromEntries(
  Array.from({ length: 28 }, (_, index) => [index + 1, `Day ${index + 1}`]),
);

/** The form's fields. `repeat` says which of the others count. `time` is `HH:MM`, or empty while it is half typed. */
export type When = { repeat: Repeat; time: string; weekday: string; day: string; cron: string };

export const DEFAULT_WHEN: When = { repeat: 'weekdays', time: '07:00', weekday: '1', day: '1', cron: '' };

/** Empty until the fields are filled in. */
export function toCron({ repeat, time, weekday, day, cron }: When): string {
  if (repeat === 'custom') return cron.trim();
  if (repeat === 'hourly') return '0 * * * *';
  if (!time) return '';
  const [hour, minute] = time.split(':').map(Number);
  const days = { weekdays: '* * 1-5', daily: '* * *', weekly: `* * ${weekday}`, monthly: `${day} * *` };
  return `${minute} ${hour} ${days[repeat]}`;
}

/** The preset that gives exactly this expression, or else the expression itself. */
export function fromCron(cron: string): When {
  const [minute = '', hour = '', day = '', , weekday = ''] = cron.split(' ');
  const time = `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`;
  const fields = {
    ...DEFAULT_WHEN,
    ...(/^([01]\d|2[0-3]):[0-5]\d$/.test(time) && { time }),
    ...(Object.hasOwn(WEEKDAYS, weekday) && { weekday }),
    ...(Object.hasOwn(MONTH_DAYS, day) && { day }),
    cron,
  };
  const repeat = (Object.keys(REPEATS) as Repeat[]).find((repeat) => toCron({ ...fields, repeat }) === cron);
  return repeat && repeat !== 'custom' ? { ...fields, repeat, cron: '' } : { ...fields, repeat: 'custom' };
}

/** A step of 45 minutes fires at :00 and :45, which is not every 45 minutes. The same goes for hours and months. */
function listUnevenSteps(cron: string): string {
  const list = (field: string, place: number): string => {
    const [size, first] = [[60, 24, 0, 12][place], place === 3 ? 1 : 0];
    const [, from, step] = field.match(/^(\*|\d+)\/(\d+)$/) ?? [];
    if (!size || !step || size % Number(step) === 0) return field;
    const start = from === '*' ? first : Number(from);
    const length = Math.ceil((first + size - start) / Number(step));
    return Array.from({ length }, (_, index) => start + index * Number(step)).join(',');
  };
  return cron.split(' ').map(list).join(' ');
}

/** In English, with the times as `locale` writes them. */
export function describeCron(cron: string, locale?: string): string {
  const { repeat, weekday, day, ...when } = fromCron(cron);
  const clock = new Intl.DateTimeFormat(locale, { timeStyle: 'short', timeZone: 'UTC' });
  const time = clock.format(new Date(`2000-01-01T${when.time}Z`));
  const presets = {
    weekdays: `Every weekday at ${time}`,
    daily: `Every day at ${time}`,
    weekly: `Every ${WEEKDAYS[weekday]} at ${time}`,
    monthly: `On day ${day} of every month at ${time}`,
    hourly: 'Every hour',
  };
  if (repeat !== 'custom') return presets[repeat];
  try {
    return cronstrue.toString(listUnevenSteps(cron), { use24HourTimeFormat: !clock.resolvedOptions().hour12 });
  } catch {
    // The server reads some expressions that the library cannot word.
    return cron;
  }
}
