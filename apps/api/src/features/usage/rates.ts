import { type EventData, Usage } from '@farhand/protocol';
import type { TieredPrices } from '@pydantic/genai-prices';

export const KINDS = Usage.keyof().options;
export type Kind = (typeof KINDS)[number];

/** US dollars for a million tokens. A tier holds for a whole reply whose prompt is longer than its `start`. */
export type Rate = number | TieredPrices;
/** A kind that is left out has no known price. Without `cacheWrite1h`, every cache write costs the same. */
export type Rates = Partial<Record<Kind | 'cacheWrite1h', Rate>>;

/** All that a reply's price depends on. */
export type Reply = Usage & Pick<EventData<'usage'>, 'cacheWrite1h' | 'fast'> & { model?: string | null; at: string };
/** In millionths of a dollar. Null where there is no price. */
export type Costs = Record<`${Kind}Cost`, number | null>;

export function multiplied(rates: Rates, factor: number): Rates {
  function times(rate: Rate): Rate {
    if (typeof rate === 'number') return rate * factor;
    return {
      base: rate.base * factor,
      tiers: rate.tiers.map(({ start, price }) => ({ start, price: price * factor })),
    };
  }
  return Object.fromEntries(Object.entries(rates).map(([kind, rate]) => [kind, rate && times(rate)]));
}

export function costsAt(rates: Rates, reply: Reply): Costs {
  const promptTokens = reply.input + reply.cacheRead + reply.cacheWrite;
  function cost(tokens: number, rate: Rate): number {
    const dollars =
      typeof rate === 'number' ? rate : (rate.tiers.findLast(({ start }) => promptTokens > start)?.price ?? rate.base);
    return tokens * dollars;
  }
  const { input, output, cacheRead, cacheWrite } = rates;
  const forAnHour = Math.min(reply.cacheWrite1h ?? 0, reply.cacheWrite);
  return {
    inputCost: input === undefined ? null : cost(reply.input, input),
    outputCost: output === undefined ? null : cost(reply.output, output),
    cacheReadCost: cacheRead === undefined ? null : cost(reply.cacheRead, cacheRead),
    cacheWriteCost:
      cacheWrite === undefined
        ? null
        : cost(reply.cacheWrite - forAnHour, cacheWrite) + cost(forAnHour, rates.cacheWrite1h ?? cacheWrite),
  };
}
