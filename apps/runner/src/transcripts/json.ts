import { createHash } from 'node:crypto';
import { parseJson } from '@farhand/protocol';

/** Vendors change their records without notice, so each field is narrowed where it is used. */
export type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): Json {
  return isObject(value) ? value : {};
}

export function asObjects(value: unknown): Json[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function asString(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** Empty for anything that could not go into an event's key or a cursor. */
export function asId(value: unknown): string {
  return typeof value === 'string' && /^[ -~]{1,200}$/.test(value) ? value : '';
}

export function asCount(value: unknown): number {
  return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? value : 0;
}

export function asTime(value: unknown): string | undefined {
  const time = new Date(asString(value));
  const year = time.getUTCFullYear();
  return year >= 1970 && year <= 9999 ? time.toISOString() : undefined;
}

/** Content is a string or a list of parts. An image is named and its bytes stay on the machine. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  const isImage = (part: Json): boolean => /image/i.test(asString(part.type)) || 'inlineData' in part;
  return asObjects(content)
    .map((part) => asString(part.text) || (isImage(part) ? '[image]' : ''))
    .filter(Boolean)
    .join('\n');
}

/** A hash of a text, for a cursor or a key, which must be short and hold none of the user's words. */
export function digest(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 10);
}

/** Undefined unless the line is a JSON object. Trimming drops a byte order mark. */
export function parseEntry(line: string): Json | undefined {
  const entry = parseJson(line.trimStart());
  return isObject(entry) ? entry : undefined;
}
