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

export const rawName = (text: string): RawName => Buffer.from(text).toString('latin1');

/** Where a file in that folder is on disk. */
export const pathOf = (folder: string, name: RawName): Buffer => bytesOf(`${rawName(folder)}/${name}`);

/** The folders above a name, outermost first, with no slash at the end. */
export function foldersAbove(name: RawName): RawName[] {
  return [...name.matchAll(/\/(?=.)/gs)].map(({ index }) => name.slice(0, index));
}

/** Whether a list has the name, or a folder above it. A listed folder ends in a slash. */
export function matcherFor(names: RawName[]): (name: RawName) => boolean {
  const listed = new Set(names);
  return (name) => listed.has(name) || foldersAbove(name).some((folder) => listed.has(`${folder}/`));
}

/** The fields of `-z` output. */
export function fieldsOf(output: Buffer): RawName[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

export function joinFields(fields: string[]): Buffer {
  return bytesOf(fields.map((field) => `${field}\0`).join(''));
}

/** As git writes and reads a name on a line of its own. */
export function quoted(name: RawName): string {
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
