/** A file's name as git has it, a character for each byte, since it need not be UTF-8. */
export type RawName = string;

const ESCAPES: Record<string, string> = {
  '\x07': 'a',
  '\b': 'b',
  '\t': 't',
  '\n': 'n',
  '\v': 'v',
  '\f': 'f',
  '\r': 'r',
  '"': '"',
  '\\': '\\',
};

export const bytesOf = (raw: string): Buffer => Buffer.from(raw, 'latin1');
export const readable = (raw: string): string => bytesOf(raw).toString();

/** The fields of `-z` output. */
export function fieldsOf(output: Buffer): RawName[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

export function joinFields(fields: string[]): Buffer {
  return bytesOf(fields.map((field) => `${field}\0`).join(''));
}

function quoted(name: RawName): string {
  const escaped = name.replace(
    /[^ -~\x80-\xff]|["\\]/g,
    (char) => `\\${ESCAPES[char] ?? char.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return escaped === name ? name : `"${escaped}"`;
}

/** The line that opens a file's patch. Names may hold spaces, so it is computed and never parsed. */
export function patchHeader(from: RawName, to: RawName): string {
  return `diff --git ${quoted(`a/${from}`)} ${quoted(`b/${to}`)}`;
}
