import { stripVTControlCharacters } from 'node:util';
import { diffsOf, type EventBody, maskAll, maskSecrets } from '@farhand/protocol';
import { withoutAccents } from './accents.ts';
import { asChanged, pathsChangedBy } from './changed-files.ts';
import { wordsOf } from './words.ts';

/** Normalising a run of these takes quadratic time: seconds, for the longest event. */
const PILED_ACCENTS = /(\p{M}{30})\p{M}+/gu;

/** Without recursion: one event too deep for the stack would hold up its org's whole backlog. */
function valuesOf(input: unknown): unknown[] {
  const all = [input];
  for (const value of all) if (value instanceof Object) for (const inner of Object.values(value)) all.push(inner);
  return all.filter((value) => typeof value !== 'object');
}

function partsOf(event: EventBody): unknown[] {
  const { type, data } = event;
  switch (type) {
    case 'user.message':
    case 'assistant.message':
    case 'assistant.thinking':
    case 'agent.error':
    case 'notice':
      return [data.text];
    case 'tool.call':
      return [data.name, ...valuesOf(data.input)];
    // A chat's list of sessions only quotes them, and each search in a chat would add a hit to the next.
    case 'tool.result':
      return data.result?.listed ? [] : [data.output, ...valuesOf(diffsOf(data))];
    case 'setup.finished':
      return [data.output];
    case 'turn.changes':
      return pathsChangedBy(event);
    case 'agent.answered':
      return [data.reply];
    // An ask is stored again at each change, and should be found once.
    case 'ask.state':
      return data.state === 'open' ? [data.title] : [];
    default:
      return [];
  }
}

/** It is masked as the timeline is, and again for a secret that was in colour. */
function joined(parts: unknown[]): string {
  const plain = stripVTControlCharacters(maskAll(parts).join(' '));
  return maskSecrets(plain.replace(PILED_ACCENTS, '$1').normalize());
}

/** What a search looks in, and quotes from. */
export function textOf(event: EventBody): string {
  return joined(partsOf(event));
}

/** What the index holds of an event. A change to this needs a migration that has every event indexed again. */
export function indexedWordsOf(event: EventBody): string[] {
  const wordsIn = (parts: unknown[]): string[] => (parts.length > 0 ? wordsOf(withoutAccents(joined(parts))) : []);
  return [...wordsIn(partsOf(event)), ...wordsIn(pathsChangedBy(event)).map(asChanged)];
}
