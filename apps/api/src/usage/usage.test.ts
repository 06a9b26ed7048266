import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { lastDays } from './days.ts';
import { priceOf, readPrices } from './prices.ts';
import { spendOf } from './spend.ts';

const dir = mkdtempSync(join(tmpdir(), 'farhand-test-'));
afterAll(() => rmSync(dir, { recursive: true }));

function pricesIn(text) {
  writeFileSync(join(dir, 'prices.json'), text);
  return readPrices(join(dir, 'prices.json'));
}

test('a day on which the clocks change is as long as it really was', () => {
  const days = lastDays(3, 'America/New_York', Date.parse('2026-11-03T02:00:00Z'));
  expect(days.map(({ day, startsAt }) => [day, startsAt.toISOString()])).toEqual([
    ['2026-10-31', '2026-10-31T04:00:00.000Z'],
    ['2026-11-01', '2026-11-01T04:00:00.000Z'],
    ['2026-11-02', '2026-11-02T05:00:00.000Z'],
  ]);
});

test('a model takes the price of its undated name, and never that of a shorter one', async () => {
  const prices = await pricesIn('{"gpt-5": {"input": 1}, "claude-opus-5": {"Cache_Read": 2}}');
  expect(priceOf(prices, 'GPT-5-2026-04-01')).toEqual({ input: 1 });
  expect(priceOf(prices, 'claude-opus-5[1m]')).toEqual({ cacheRead: 2 });
  expect(priceOf(prices, 'gpt-5-mini')).toEqual({});
});

test('a price of zero is known, and a kind with no price is not', async () => {
  const prices = await pricesIn('{"local": {"input": 0}}');
  const row = { model: 'local', input: 10, output: 5, cacheRead: 0, cacheWrite: 0 };
  expect(spendOf([row], prices)).toMatchObject({ cost: 0, unpriced: 5 });
});

test.each([
  ['[]', /a top level that is not an object/],
  ['{"m": 3}', /an entry for "m" that is not an object/],
  ['{"m": {"inptu": 3}}', /"inptu" for "m". Use input, output/],
  ['{"m": {"input": "1,5"}}', /"1,5" as input for "m"/],
  ['{"m": {"input": ""}}', /"" as input/],
  ['{"m": {"input": -1}}', /-1 as input/],
  ['{"m": {}, "M": {}}', /"m" twice/],
])('the file %s is refused with its fault', async (text, message) => {
  await expect(pricesIn(text)).rejects.toThrow(message);
});

test('a file that is not there is named', async () => {
  await expect(readPrices(join(dir, 'none'))).rejects.toThrow(/FARHAND_PRICES cannot be read \(ENOENT\)/);
});
