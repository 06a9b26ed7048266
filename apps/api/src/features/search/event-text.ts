import { stripVTControlCharacters } from 'node:util';
import { type EventBody, maskAll, maskSecrets } from '@farhand/protocol';

/** Normalising a run of these takes quadratic time: seconds, for the longest event. */
const PILED_ACCENTS = /(\p{M}{30})\p{M}+/gu;

/** Without recursion: one event too deep for the stack would hold up its org's whole backlog. */
function valuesOf(input: unknown): unknown[] {
  const all = [input];
  for (const value of all) if (value instanceof Object) for (const inner of Object.values(value)) all.push(inner);
  return all.filter((value) => typeof value !== 'object');
}

function partsOf({ type, data }: EventBody): unknown[] {
  switch (type) {
    case 'user.message':
    case 'assistant.message':
    case 'assistant.thinking':
    case 'agent.error':
    case 'notice':
      return [data.text];
    case 'tool.call':
      return [data.name, ...valuesOf(data.input)];
    case 'tool.result':
    case 'setup.finished':
      return [data.output];
    // An ask is stored again at each change, and should be found once.
    case 'ask.state':
      return data.state === 'open' ? [data.title] : [];
    default:
      return [];
  }
}

/** What a search looks in, and quotes from. It is masked as the timeline is, and again for a secret that was in colour. */
export function textOf(event: EventBody): string {
  const plain = stripVTControlCharacters(maskAll(partsOf(event)).join(' '));
  return maskSecrets(plain.replace(PILED_ACCENTS, '$1').normalize());
}
