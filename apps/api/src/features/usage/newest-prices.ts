import type { Rate, Rates } from './rates.ts';

export const LIST_PRICES_AS_OF = '2026-12-31';

function claude(input: number, output: number, cacheRead: number): Rates {
  return { input, output, cacheRead, cacheWrite: 1.25 * input, cacheWrite1h: 2 * input };
}

function gpt(input: number, output: number, cacheRead: number): Rates {
  const tiered = (base: number, factor: number): Rate => ({ base, tiers: [{ start: 272_000, price: base * factor }] });
  return {
    input: tiered(input, 2),
    output: tiered(output, 1.5),
    cacheRead: tiered(cacheRead, 2),
    cacheWrite: tiered(1.25 * input, 2),
  };
}

/** Models that the price library does not have yet. */
export const NEWEST_PRICES: Map<string, Rates> = new Map([
  ['claude-fable-5-2', claude(8, 40, 0.2)],
  ['claude-opus-5-6', claude(4, 20, 0.2)],
  ['claude-sonnet-5-6', claude(2, 10, 0.1)],
  ['gpt-6.3-astra', gpt(8, 40, 0.4)],
  ['gpt-6.2-astra', gpt(8, 40, 0.4)],
  ['gpt-6.2-sol', gpt(2, 10, 0.1)],
  ['gpt-6.1-terra', gpt(1, 5, 0.05)],
]);

/** What fast mode multiplies every rate by, where the library does not say. */
export const FAST_FACTORS: Map<string, number> = new Map([
  ['claude-opus-5-6', 2],
  ['claude-opus-5-5', 2],
  ['claude-opus-5', 2],
  ['claude-opus-4-8', 2],
  ['claude-opus-4-7', 6],
  ['claude-opus-4-6', 6],
  ['gpt-6.3-astra', 2],
  ['gpt-6.2-astra', 2],
  ['gpt-6.2-sol', 2],
  ['gpt-6.1-terra', 2],
]);
