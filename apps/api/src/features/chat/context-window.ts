import { Failure } from '@farhand/protocol';
import { excerpt } from '../../platform/wording.ts';
import type { Exchange } from './models/model.ts';

/** Pessimistic, since screens and code take more tokens than prose. */
const BYTES_PER_TOKEN = 2.5;
/** The system prompt, the tools and the reply take the rest. */
const HISTORY_SHARE = 0.6;
/** Once a model has acted on a result, the gist of it is enough. */
const OLD_TEXT_CHARACTERS = 600;

function size(exchange: Exchange): number {
  return Buffer.byteLength(JSON.stringify(exchange));
}

function shorten({ text, steps }: Exchange, lengthAt: (step: number) => number): Exchange {
  return {
    text,
    steps: steps.map((step, index) => ({
      ...step,
      calls: step.calls.map((call) => ({ ...call, output: call.output && excerpt(call.output, lengthAt(index)) })),
    })),
  };
}

/** The current turn, with its newest results as whole as fit, after as many earlier turns as there is room for. */
export function fitHistory(earlier: Exchange[], current: Exchange, contextTokens: number): Exchange[] {
  let room = contextTokens * BYTES_PER_TOKEN * HISTORY_SHARE;
  const newest = current.steps.length - 1;
  const cutTo = (length: number): Exchange =>
    shorten(current, (step) => (step === newest ? length : Math.min(length, OLD_TEXT_CHARACTERS)));
  let length = Math.floor(room / 2);
  while (size(cutTo(length)) > room && length > 50) length = Math.floor(length / 2);
  const kept = [cutTo(length)];
  room -= size(cutTo(length));
  if (room < 0)
    throw new Failure(
      'too_large',
      "That is too long for the chat's model. Shorten it, or pass it straight on with /send.",
    );

  for (const exchange of earlier.toReversed().map((whole) => shorten(whole, () => OLD_TEXT_CHARACTERS))) {
    room -= size(exchange);
    if (room < 0) break;
    kept.unshift(exchange);
  }
  return kept;
}
