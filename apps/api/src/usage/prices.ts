import { readFile } from 'node:fs/promises';
import { Failure, Usage } from '@farhand/protocol';
import { LIST_PRICES, type Price } from './list-prices.ts';

export type Prices = Map<string, Price>;

export const KINDS = Usage.keyof().options;
const EXAMPLE = '{"my-model": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}}';
/** A snapshot's date, or Claude Code's mark for a long context. */
const VARIANT = /(-\d{8}|-\d{4}-\d\d-\d\d)?(\[\w+\])?$/;

function refuse(fault: string): never {
  throw new Failure('invalid_request', `The price file in FARHAND_PRICES ${fault}`);
}

function entriesOf(value: unknown, what: string): [string, unknown][] {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return Object.entries(value);
  return refuse(`has ${what} that is not an object. Write it like ${EXAMPLE}.`);
}

function toPrice(model: string, given: unknown): Price {
  const price: Price = {};
  for (const [key, value] of entriesOf(given, `an entry for "${model}"`)) {
    const kind = KINDS.find((name) => name.toLowerCase() === key.toLowerCase().replace(/[\s_-]/g, ''));
    if (!kind) refuse(`has "${key}" for "${model}". Use ${KINDS.join(', ')}.`);
    if (kind in price) refuse(`has ${kind} twice for "${model}". Keep one.`);
    if (value === null) continue;
    const dollars = typeof value === 'string' && /^\s*\$?\d*\.?\d+\s*$/.test(value) ? +value.replace('$', '') : value;
    if (typeof dollars !== 'number' || !Number.isFinite(dollars) || dollars < 0)
      refuse(`has ${JSON.stringify(value)} as ${kind} for "${model}". Give dollars per million tokens, such as 3.75.`);
    price[kind] = dollars;
  }
  return price;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim() === '' ? '{}' : text);
  } catch (error) {
    // The parser's own message may quote the file, and every member is shown this one.
    const position = /position (\d+)/.exec(String(error))?.[1];
    const line = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    return refuse(`is not valid JSON${line}. Write it like ${EXAMPLE}, in UTF-8, with no comments or trailing commas.`);
  }
}

/** The list prices, with the file's models in their place. It is read each time, so an edit needs no restart. */
export async function readPrices(file: string | undefined): Promise<Prices> {
  const own: Prices = new Map();
  if (file) {
    const bytes = await readFile(file).catch(({ code }: NodeJS.ErrnoException) =>
      refuse(`cannot be read (${code}). Check the path, or unset the variable.`),
    );
    for (const [name, given] of entriesOf(parseJson(new TextDecoder().decode(bytes)), 'a top level')) {
      const model = name.trim().toLowerCase();
      if (own.has(model)) refuse(`has "${model}" twice. Keep one.`);
      own.set(model, toPrice(name, given));
    }
  }
  return new Map([...Object.entries(LIST_PRICES), ...own]);
}

/** Never by a shorter name: `gpt-5-mini` does not cost what `gpt-5` does. */
export function priceOf(prices: Prices, model: string | null): Price {
  const name = model?.toLowerCase() ?? '';
  return prices.get(name) ?? prices.get(name.replace(VARIANT, '')) ?? {};
}
