import type { EventBody } from './events.ts';
import { MAX_EVENT_BYTES } from './limits.ts';

const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

/** Postgres refuses a NUL or a lone surrogate, and one would fail its whole batch. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, '\uFFFD');
}

/** Copies a JSON value with `change` applied to every string in it. Keys are made storable. */
export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as Value;
  if (value === null || typeof value !== 'object') return value;
  const entries = Object.entries(value).map(([key, item]) => [storable(key), mapStrings(item, change)]);
  return Object.fromEntries(entries) as Value;
}

function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

function fits(data: unknown): boolean {
  const json = JSON.stringify(data);
  if (json.length > MAX_EVENT_BYTES) return false;
  // A UTF-16 unit takes at most three bytes, which spares most events the encoding.
  return json.length * 3 <= MAX_EVENT_BYTES || byteLength(json) <= MAX_EVENT_BYTES;
}

/** Short enough that ids and names are never cut. */
const SHORTEST_CUT = 256;

/** Makes an event storable: cleaned, and with its longest strings cut until it is within the limit. */
export function fitEvent<Event extends EventBody>(event: Event): Event {
  const clean = mapStrings(event.data, storable);
  if (fits(clean)) return { ...event, data: clean };

  for (let length = MAX_EVENT_BYTES - 1024; length >= SHORTEST_CUT; length = Math.floor(length * 0.75)) {
    const data = { ...mapStrings(clean, (text) => cut(text, length)), truncated: true };
    if (fits(data)) return { ...event, data };
  }
  // Its size is in its structure, not its strings, so nested values become text, which can be cut.
  const flat = Object.entries(clean).map(([key, value]) => [
    key,
    typeof value === 'object' && value !== null ? JSON.stringify(value) : value,
  ]);
  const isFlat = Object.values(clean).every((value) => typeof value !== 'object' || value === null);
  return isFlat ? { ...event, data: { truncated: true } } : fitEvent({ ...event, data: Object.fromEntries(flat) });
}
