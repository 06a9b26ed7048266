import { isDeepStrictEqual } from 'node:util';
import type { calcPrice, PriceOptions } from '@pydantic/genai-prices';
import { FAST_FACTORS, NEWEST_PRICES } from './newest-prices.ts';
import { multiplied, type Rates, type Reply } from './rates.ts';

/** A price changes only on a quarter of an hour, so one look-up serves all of a model's replies in it. */
const STEP_MS = 15 * 60 * 1000;
const MAX_REMEMBERED = 1000;

type Library = { calcPrice: typeof calcPrice };
type Pricing = Pick<Reply, 'at' | 'fast'>;
/** The first of the names that is known decides, since a snapshot may cost more than its model does now. */
export type ListPrices = (names: string[], pricing: Pricing) => Rates;

function libraryRates(library: Library, model: string, options: PriceOptions): Rates | undefined {
  const price = library.calcPrice({}, model, options)?.model_price;
  if (!price) return undefined;
  // As in the library, a model with no cache rates charges those tokens as input.
  return {
    input: price.input_mtok,
    output: price.output_mtok,
    cacheRead: price.cache_read_mtok ?? price.input_mtok,
    cacheWrite: price.cache_write_mtok ?? price.input_mtok,
    cacheWrite1h: price.cache_write_1h_mtok,
  };
}

function lookUp(library: Library, model: string, { at, fast }: Pricing): Rates | undefined {
  const timestamp = new Date(at);
  const standard = NEWEST_PRICES.get(model) ?? libraryRates(library, model, { timestamp });
  if (!standard || !fast) return standard;
  const factor = FAST_FACTORS.get(model);
  if (factor) return multiplied(standard, factor);
  // Where the library has no fast rates it gives the standard ones, which would be too low.
  const faster = libraryRates(library, model, { timestamp, priceContext: { service_tier: 'priority' } });
  return isDeepStrictEqual(faster, standard) ? undefined : faster;
}

function listPricesFrom(library: Library): ListPrices {
  const remembered = new Map<string, Rates>();
  return (names, pricing) => {
    const key = `${Math.floor(Date.parse(pricing.at) / STEP_MS)} ${pricing.fast === true} ${names}`;
    const rates = remembered.get(key) ?? names.map((name) => lookUp(library, name, pricing)).find(Boolean) ?? {};
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    remembered.set(key, rates);
    return rates;
  };
}

let loading: Promise<ListPrices> | undefined;

/** The makers' prices on a reply's own day. The library is large, so it loads at first use. It is never updated online. */
export function loadListPrices(): Promise<ListPrices> {
  loading ??= import('@pydantic/genai-prices').then(listPricesFrom);
  return loading;
}
