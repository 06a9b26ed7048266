import { readFile } from 'node:fs/promises';
import { Failure } from '@farhand/protocol';
import { KINDS, type Rates } from './rates.ts';

const EXAMPLE = '{"my-model": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}}';

function refuse(fault: string): never {
  throw new Failure('invalid_request', `The price file in FARHAND_PRICES ${fault}`);
}

function entriesOf(value: unknown, what: string): [string, unknown][] {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return Object.entries(value);
  return refuse(`has ${what} that is not an object. Write it like ${EXAMPLE}.`);
}

function toRates(model: string, given: unknown): Rates {
  const price: Rates = {};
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
  // A file is empty while it is being saved, and list prices taken then would stay on those replies.
  if (text.trim() === '') refuse('is empty. Write {} in it to use the list prices.');
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message may quote the file, and every member is shown this one.
    const position = /position (\d+)/.exec(String(error))?.[1];
    const line = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    return refuse(`is not valid JSON${line}. Write it like ${EXAMPLE}, in UTF-8, with no comments or trailing commas.`);
  }
}

/** The operator's rates by model name in lower case. The file is read each time, so an edit needs no restart. */
export async function readPriceFile(file: string | undefined): Promise<Map<string, Rates>> {
  const own = new Map<string, Rates>();
  if (!file) return own;
  const bytes = await readFile(file).catch(({ code }: NodeJS.ErrnoException) =>
    refuse(`cannot be read (${code}). Check the path, or unset the variable.`),
  );
  for (const [name, given] of entriesOf(parseJson(new TextDecoder().decode(bytes)), 'a top level')) {
    const model = name.trim().toLowerCase();
    if (own.has(model)) refuse(`has "${model}" twice. Keep one.`);
    own.set(model, toRates(name, given));
  }
  return own;
}
