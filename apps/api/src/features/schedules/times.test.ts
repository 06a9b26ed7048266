import { expect, it } from 'vitest';
import { checkTiming } from './check-timing.ts';
import { clockTime, nextTime, nextTimes } from './times.ts';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** The moments of 2027 at which each zone's clocks change. */
const CHANGES = {
  'America/New_York': ['03-14T07:00', '11-07T06:00'],
  'Europe/Berlin': ['03-28T01:00', '10-31T01:00'],
  'Australia/Lord_Howe': ['04-03T15:00', '10-02T15:30'],
  'America/Santiago': ['04-04T03:00', '09-05T04:00'],
  'America/Havana': ['03-14T05:00', '11-07T05:00'],
  'Pacific/Chatham': ['04-03T14:00', '09-25T14:00'],
  'Antarctica/Troll': ['03-28T01:00', '10-31T01:00'],
};
const CASES = Object.entries(CHANGES).flatMap(([zone, days]) => days.map((day) => [zone, Date.parse(`2027-${day}Z`)]));

const shown = (cron, timeZone, after, count) =>
  nextTimes({ cron, timeZone }, new Date(after), count).map((time) => clockTime(time, timeZone).slice(5));

it.each([
  ['30 2 * * *', 'America/New_York', '03-13', ['03-13 02:30', '03-14 03:30', '03-15 02:30']],
  ['30 1 * * *', 'America/New_York', '11-06', ['11-06 01:30', '11-07 01:30', '11-08 01:30']],
  ['30 2 * * *', 'Europe/Berlin', '10-30', ['10-30 02:30', '10-31 02:30', '11-01 02:30']],
  ['15 2 * * *', 'Australia/Lord_Howe', '10-01', ['10-02 02:15', '10-03 02:45', '10-04 02:15']],
  ['0 0 * * *', 'America/Santiago', '09-04', ['09-04 00:00', '09-05 01:00', '09-06 00:00']],
  ['0 7 * * MON-FRI', 'Asia/Kathmandu', '01-01', ['01-01 07:00', '01-04 07:00', '01-05 07:00']],
  ['0 0 L * *', 'UTC', '01-01', ['01-31 00:00', '02-28 00:00', '03-31 00:00']],
])('%s in %s, from %s', (cron, zone, day, expected) => {
  expect(shown(cron, zone, `2027-${day}T00:00Z`, 3)).toEqual(expected);
});

it.each(CASES)('keeps the pace of */15 while the clocks change in %s', (timeZone, change) => {
  const start = change - 3 * HOUR;
  const times = nextTimes({ cron: '*/15 * * * *', timeZone }, new Date(start), 24).map(Number);
  expect(times).toEqual(times.map((_, step) => start + (step + 1) * 15 * MINUTE));
});

/** By watching the zone's clock, a quarter of an hour at a time. */
function watchClock(timeZone, from, until) {
  const clock = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  const ticks = [];
  for (let at = from; at < until; at += 15 * MINUTE) ticks.push({ at, reading: Date.parse(`${clock.format(at)}Z`) });
  return ticks;
}

function expectedTimes(ticks, matches, isEveryHour) {
  const times = new Set<number>();
  let latest = ticks[0].reading;
  for (const { at, reading } of ticks.slice(1)) {
    for (let jumped = latest + 15 * MINUTE; jumped < reading; jumped += 15 * MINUTE)
      if (matches(jumped)) times.add(at + jumped - latest - 15 * MINUTE);
    if (matches(reading) && (reading > latest || isEveryHour)) times.add(at);
    latest = Math.max(latest, reading);
  }
  return [...times].sort((a, b) => a - b);
}

it.each(CASES)('neither skips nor doubles a time in %s, from whatever instant it is asked', (timeZone, change) => {
  let seed = (change / MINUTE) % 2_147_483_647;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const some = (values) => [...new Set([0, 1].map(() => values[Math.floor(random() * values.length)]))];
  const ticks = watchClock(timeZone, change - DAY, change + 2 * DAY);
  expect(new Set(ticks.map(({ at, reading }) => reading - at)).size).toBe(2);

  const night = [23, 0, 1, 2, 3];
  for (let round = 0; round < 6; round++) {
    const minutes = round % 2 === 0 ? [30] : some([0, 15, 30, 45]);
    const hours = round < 3 ? [[2], undefined, night][round] : some(night);
    const cron = `${minutes} ${hours ?? '*'} * * *`;
    const matches = (reading) =>
      minutes.includes(new Date(reading).getUTCMinutes()) && (hours?.includes(new Date(reading).getUTCHours()) ?? true);
    const expected = expectedTimes(ticks, matches, !hours);
    const near = Array.from({ length: 6 }, () => change + Math.round((random() - 0.5) * 4 * HOUR));
    for (const after of [change - 1, change, ...near, ...expected.filter((at) => Math.abs(at - change) < 3 * HOUR)]) {
      const asked = new Date(after);
      expect(nextTime({ cron, timeZone }, asked), `${cron} after ${asked.toISOString()}`).toEqual(
        new Date(expected.find((at) => at > after)),
      );
    }
  }
});

it.each([
  ['  0  7 * *\tmon-Fri\r\n', ' europe/paris ', '0 7 * * MON-FRI', 'Europe/Paris'],
  ['@Daily', 'utc', '0 0 * * *', 'UTC'],
  ['0, 30 9 * jan thu', 'america/new york', '0,30 9 * JAN THU', 'America/New_York'],
  ['*/5 * * * *', 'asia/kolkata', '*/5 * * * *', 'Asia/Kolkata'],
  ['0 0 29 2 *', 'Europe/Kyiv', '0 0 29 2 *', 'Europe/Kyiv'],
  ['0,58 7 * * *', 'UTC', '0,58 7 * * *', 'UTC'],
  ['0,58 0,23 * * MON', 'UTC', '0,58 0,23 * * MON', 'UTC'],
  ['0 7 * * 0,7', 'us/eastern', '0 7 * * 0', 'US/Eastern'],
  ['0 7 * * MON-FRI,WED', 'etc/utc', '0 7 * * MON-FRI', 'Etc/UTC'],
  ['0,0 9-11,8-10 L,1,1 * 5-7,SUN,1', 'EUROPE/KYIV', '0 8,9,10,11 1,L * 0,1,5,6', 'Europe/Kyiv'],
  ['*/60 */24 * * *', 'gmt', '*/60 */24 * * *', 'GMT'],
])('takes %j in %j', (cron, timeZone, ...plain) => {
  expect(Object.values(checkTiming({ cron, timeZone }))).toEqual(plain);
});

it.each([
  ['', 'five fields, and this has 0'],
  ['0 7 * *', 'this has 4'],
  ['0 0 7 * * *', 'none for seconds'],
  ['@reboot', '@reboot is not known'],
  ['61 7 * * *', 'minute cannot be "61"'],
  ['H 7 * * *', 'minute cannot be "H"'],
  ['*/0 * * * *', 'minute cannot be'],
  ['*/90 * * * *', 'starts again each hour, so it is at most 60'],
  ['0 */36 * * *', 'starts again each day, so it is at most 24'],
  ['0 0 1,2/45 * *', 'at most 31'],
  ['0 7 * * MON#1,MON#2', 'day of the week cannot be'],
  ['0 7 * * 1,,1', 'day of the week cannot be'],
  ['0 24 * * *', 'hour cannot be "24"'],
  ['0 7 * * funday', 'day of the week cannot be "FUNDAY"'],
  ['0 0 30 2 *', 'never fires'],
  ['0 0 31 4,6 *', 'never fires'],
  ['* * * * *', '1 minute apart'],
  ['*/7 * * * *', '4 minutes apart'],
  ['0,2 7 * * *', '2 minutes apart'],
  ['58,0 * * * *', '2 minutes apart'],
  ['0,58 0,23 * * MON,TUE', '2 minutes apart'],
])('refuses %j: %s', (cron, cause) => {
  expect(() => checkTiming({ cron, timeZone: 'UTC' })).toThrow(cause);
});

it.each(['', 'Mars/Olympus', 'BST', '+02:00'])('refuses the zone %j', (timeZone) => {
  expect(() => checkTiming({ cron: '@daily', timeZone })).toThrow('is not the name of a time zone');
});
