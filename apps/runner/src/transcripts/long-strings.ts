const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const LETTER_U = 0x75;

/**
 * Cuts each string in a JSON text to about `limit` bytes, in place, and gives the shortened text. Decoding and parsing
 * a long line would take five times its size in memory, nearly all for text that no event has room for.
 */
export function cutLongStrings(json: Buffer, limit: number): Buffer {
  if (json.length <= limit) return json;
  let written = 0;
  /** How much of the current string has been seen; -1 outside a string. */
  let seen = -1;
  for (let index = 0; index < json.length; ) {
    const byte = json[index];
    let width = 1;
    if (byte === QUOTE) seen = seen < 0 ? 0 : -1;
    else if (byte === BACKSLASH) width = json[index + 1] === LETTER_U ? 6 : 2;

    const end = Math.min(index + width, json.length);
    if (seen <= limit) while (index < end) json[written++] = json[index++] as number;
    index = end;
    if (seen >= 0) seen += width;
  }
  return json.subarray(0, written);
}
