import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { calcPrice } from '@pydantic/genai-prices';
import { afterAll, expect, test } from 'vitest';
import { lastDays } from './days.ts';
import { NEWEST_PRICES } from './newest-prices.ts';
import { readPrices } from './prices.ts';
import { KINDS } from './rates.ts';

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

/** Dollars for each kind of token, in the order of `KINDS`. */
function dollars(prices, model, reply = {}) {
  const tokens = { input: 1e4, output: 1e4, cacheRead: 1e4, cacheWrite: 1e4 };
  const costs = prices.costsOf({ model, at: '2026-12-31T00:00:00Z', ...tokens, ...reply });
  return KINDS.map((kind) => costs[`${kind}Cost`] && costs[`${kind}Cost`] / (reply[kind] ?? 1e4));
}
const UNKNOWN = [null, null, null, null];

test('a model takes the price of its undated name, and never that of a shorter one', async () => {
  const prices = await pricesIn('{"house": {"input": 1}, "claude-opus-5": {"Cache_Read": 2}}');
  expect(dollars(prices, 'HOUSE-2026-04-01')).toEqual([1, null, null, null]);
  expect(dollars(prices, 'claude-opus-5[1m]')).toEqual([null, null, 2, null]);
  expect(dollars(prices, 'claude-opus-5-6[1m]')).toEqual([4, 20, 0.2, 5]);
  for (const model of ['house-mini', 'claude-opus-5-99', '', null]) expect(dollars(prices, model)).toEqual(UNKNOWN);
});

test('a price of zero is known, and a kind with no price is not', async () => {
  expect(dollars(await pricesIn('{"local": {"input": 0}}'), 'local')).toEqual([0, null, null, null]);
});

test("a list price is that of the reply's day", async () => {
  const prices = await readPrices(undefined);
  const inputOn = (day) => dollars(prices, 'gpt-5.6-sol', { at: `${day}T12:00:00Z` })[0];
  expect([inputOn('2026-08-20'), inputOn('2026-08-21')]).toEqual([5, 4]);
});

test('cached tokens count towards a long context', async () => {
  const prices = await readPrices(undefined);
  expect(dollars(prices, 'gpt-6.3-astra', { cacheRead: 252_000 })).toEqual([8, 40, 0.4, 10]);
  expect(dollars(prices, 'gpt-6.3-astra', { cacheRead: 252_001 })).toEqual([16, 60, 0.8, 20]);
});

test('fast mode has its own rates, and no price where they are not known', async () => {
  const prices = await readPrices(undefined);
  expect(dollars(prices, 'gpt-6.1-sol', { fast: true })).toEqual([4, 20, 0.2, 5]);
  expect(dollars(prices, 'gpt-6.2-sol', { fast: true, input: 3e5 })).toEqual([8, 30, 0.4, 10]);
  expect(dollars(prices, 'claude-haiku-4-5', { fast: true })).toEqual(UNKNOWN);
});

test('our own list has no model that the library has, since it would hide later changes of price', () => {
  expect([...NEWEST_PRICES.keys()].filter((model) => calcPrice({}, model))).toEqual([]);
});

test.each([
  [' ', /is empty/],
  ['[]', /a top level that is not an object/],
  ['{"m": 3}', /an entry for "m" that is not an object/],
  ['{"m": {"inptu": 3}}', /"inptu" for "m". Use input, output/],
  ['{"m": {"input": "1,5"}}', /"1,5" as input for "m"/],
  ['{"m": {"input": ""}}', /"" as input/],
  ['{"m": {"input": -1}}', /-1 as input/],
  ['{"m": {}, "M": {}}', /"m" twice/],
])('the file %s is refused with its fault', async (text, message) => {
  expect((await pricesIn(text)).error).toMatch(message);
});

test('a file that is not there is named', async () => {
  expect((await readPrices(join(dir, 'none'))).error).toMatch(/FARHAND_PRICES cannot be read \(ENOENT\)/);
});
