import { Failure } from '@farhand/protocol';
import { attempt } from '../../platform/attempt.ts';
import { loadListPrices } from './list-prices.ts';
import { readPriceFile } from './price-file.ts';
import { type Costs, costsAt, type Reply } from './rates.ts';

/** A snapshot's date, or Claude Code's mark for a long context. */
const VARIANT = /(-\d{8}|-\d{4}-\d\d-\d\d)?(\[\w+\])?$/;
/** As OpenCode writes it before a model's name. Any other provider has prices of its own, or none. */
const MAKER = /^(anthropic|openai|google|xai|mistral|deepseek)\//;
const MAX_MODEL_NAME = 500;

export interface Prices {
  costsOf(reply: Reply): Costs;
  /** What is wrong with the operator's file. */
  error: string | null;
  /** Differs when the prices do. */
  version: string;
}

/** The operator's prices over the list prices. With a bad file nothing has a price, since the list may not be theirs. */
export async function readPrices(file: string | undefined): Promise<Prices> {
  const [own, listPrices] = await Promise.all([attempt(readPriceFile(file)), loadListPrices()]);
  if (own instanceof Failure) return { costsOf: (reply) => costsAt({}, reply), error: own.message, version: 'broken' };

  return {
    costsOf(reply) {
      const name = reply.model?.slice(0, MAX_MODEL_NAME).toLowerCase() ?? '';
      // Never by a shorter name: `gpt-5-mini` does not cost what `gpt-5` does.
      const withUndated = (each: string): string[] => [each, each.replace(VARIANT, '')];
      const bare = withUndated(name.replace(MAKER, ''));
      const given = [...withUndated(name), ...bare].map((each) => own.get(each)).find(Boolean);
      return costsAt(given ?? listPrices(bare, reply), reply);
    },
    error: null,
    version: JSON.stringify([...own]),
  };
}
