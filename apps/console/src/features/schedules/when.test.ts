import { expect, it } from 'vitest';
import { DEFAULT_WHEN, describeCron, fromCron, toCron } from './when.ts';

it.each([
  ['0 7 * * 1-5', 'weekdays', 'Every weekday at 07:00'],
  ['5 0 * * *', 'daily', 'Every day at 00:05'],
  ['30 18 * * 0', 'weekly', 'Every Sunday at 18:30'],
  ['0 9 15 * *', 'monthly', 'On day 15 of every month at 09:00'],
  ['0 * * * *', 'hourly', 'Every hour'],
  ['0 9 31 * *', 'custom', 'At 09:00, on day 31 of the month'],
  ['0 7 * 6 1-5', 'custom', 'At 07:00, Monday through Friday, only in June'],
  ['0 7,19 * * *', 'custom', 'At 07:00 and 19:00'],
  ['*/15 * * * *', 'custom', 'Every 15 minutes'],
  ['@unheard-of', 'custom', '@unheard-of'],
])('opens %s as %s, saves it unchanged, and words it', (cron, repeat, words) => {
  expect(fromCron(cron).repeat).toBe(repeat);
  expect(toCron(fromCron(cron))).toBe(cron);
  expect(describeCron(cron, 'en-GB')).toBe(words);
});

it('writes times with AM and PM where the reader does', () => {
  expect(describeCron('0 19 * * *', 'en-US')).toMatch(/^Every day at 7:00\sPM$/);
  expect(describeCron('0 19 1 1 *', 'en-US')).toMatch(/^At 07:00 PM/);
});

it('makes no expression of a time that is half typed', () => {
  expect(toCron({ ...DEFAULT_WHEN, time: '' })).toBe('');
});

it.each([
  ['*/15 * * * *', 'Every 15 minutes'],
  ['*/45 * * * *', 'At 0 and 45 minutes past the hour'],
  ['0 */18 * * *', 'At 00:00 and 18:00'],
  ['0 0 1 */7 *', 'only in January and August'],
])('words the step of %s as it fires', (cron, words) => {
  expect(describeCron(cron, 'en-GB')).toContain(words);
});
