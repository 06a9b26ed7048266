const DAY_MS = 24 * 60 * 60 * 1000;
/** Every time zone's day begins on a quarter of an hour. */
const STEP_MS = 15 * 60 * 1000;

export type Day = { day: string; startsAt: Date };

/**
 * The last `count` days in a time zone, up to today. Found here and not in Postgres, which may not know the name that a
 * browser gives its zone.
 */
export function lastDays(count: number, timeZone: string, now: number): Day[] {
  // Swedish writes a date as ISO 8601 does.
  const { format } = new Intl.DateTimeFormat('sv', { timeZone });
  const today = Date.parse(format(now));
  return Array.from({ length: count }, (_, index) => {
    const midnight = today - (count - 1 - index) * DAY_MS;
    const day = new Date(midnight).toISOString().slice(0, 10);
    let [before, within] = [midnight - DAY_MS, midnight + DAY_MS];
    while (within - before > STEP_MS) {
      const middle = before + Math.floor((within - before) / STEP_MS / 2) * STEP_MS;
      if (format(middle) < day) before = middle;
      else within = middle;
    }
    return { day, startsAt: new Date(within) };
  });
}
