import { byteLength, type EventData, MAX_EVENT_BYTES, mapStrings, maskSecrets } from '@farhand/protocol';

type Card = EventData<'ask.raised'>;

/** The rest of an event is left for the answer. */
const MAX_DETAIL_BYTES = MAX_EVENT_BYTES / 2;
const MAX_TITLE_LENGTH = 200;
const SHORTEST_CUT = 256;

function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

function fitted(detail: Card['detail']): Card['detail'] {
  for (let length = MAX_DETAIL_BYTES; length >= SHORTEST_CUT; length = Math.floor(length * 0.75)) {
    const shorter = mapStrings(detail, (text) => cut(text, length));
    if (byteLength(JSON.stringify(shorter)) <= MAX_DETAIL_BYTES) return shorter;
  }
  // Its size is in its structure, which as text can be cut.
  const { tool } = detail;
  return { tool: tool && { name: tool.name, input: cut(JSON.stringify(tool.input), MAX_DETAIL_BYTES / 8) } };
}

/** An ask as it may leave the machine. It says so if that is not all of what would be allowed. */
export function askCard({ id, kind, title, detail }: Card): Card {
  const shown = fitted(mapStrings(detail, maskSecrets));
  const partial = JSON.stringify(shown) !== JSON.stringify(detail) || undefined;
  const line = cut(maskSecrets(title).replace(/\s+/g, ' ').trim(), MAX_TITLE_LENGTH);
  return { id, kind, title: line, detail: { ...shown, partial } };
}
