import { stripVTControlCharacters } from 'node:util';
import type { EventBody } from '@farhand/protocol';

function valuesOf(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(valuesOf) : [value];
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
      return [data.output];
    // An ask is stored again at each change, and should be found once.
    case 'ask.state':
      return data.state === 'open' ? [data.title] : [];
    default:
      return [];
  }
}

/** What a search looks in, and quotes from. */
export function textOf(event: EventBody): string {
  return stripVTControlCharacters(partsOf(event).join(' ')).normalize();
}
