import { MASK, maskSecrets } from '@farhand/protocol';
import type { Comparison } from '../checkpoints/list-changes.ts';
import { bytesOf, fieldsOf, type RawName, readable } from '../git/names.ts';

const KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)-----END /gs;
const BASE64 = /[A-Za-z0-9+/=]{4,}/g;
/** Code that only names a key's first and last lines has none between them. */
const KEY_LINE = /[A-Za-z0-9+/=]{40}/;
/** A shorter piece of a key's line could be any word. */
const MIN_PIECE = 16;

/**
 * Masks the lines of the private keys that these files hold, on either side. A patch may show a part of one, without the
 * line that says what it is, and a key in source code has quotes or other text around each line.
 */
export async function keyMasker({ store, from, to }: Comparison, names: RawName[]): Promise<(text: string) => string> {
  if (names.length === 0) return (text) => text;
  // An argument must be text, so a name that is not is found by a search of the whole folder.
  const isText = names.every((name) => bytesOf(name).equals(Buffer.from(readable(name))));
  const paths = isText ? names.map((name) => `:(literal)${readable(name)}`) : ['.'];
  const flags = ['-I', '-l', '-z', '-F', '--full-name', '--no-color', '--no-textconv', '--no-recurse-submodules'];
  const search = [
    '-c',
    'core.fsmonitor=false',
    'grep',
    ...flags,
    '-e',
    'PRIVATE KEY',
    from.tree,
    to.tree,
    '--',
    ...paths,
  ];
  const found = fieldsOf(await store.git.run(search, { allowCode: 1 }));
  if (found.length === 0) return (text) => text;
  const input = bytesOf(found.map((object) => `${object}\n`).join(''));
  const contents = await store.git.text(['cat-file', '--batch'], { input });
  const bodies = [...contents.matchAll(KEY)].map(([, body = '']) => body).filter((body) => KEY_LINE.test(body));
  const lines = new Set(bodies.flatMap((body) => body.match(BASE64) ?? []));
  const all = [...lines].join('\n');
  return (text) =>
    text.replace(BASE64, (run) => (lines.has(run) || (run.length >= MIN_PIECE && all.includes(run)) ? MASK : run));
}

/** To the text's end if the key has none. */
const KEY_OR_ITS_START = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----)(.*?)(?=(-----END )|-----BEGIN |$)/gs;
const LINE_OF_BASE64 = /^[ \t]*[\w+/=]+[ \t]*$|[A-Za-z0-9+/=]{40,}/gm;

/** Masks a file's text as its patch would be, and keeps every line in its place. */
export function maskFile(text: string): string {
  const withoutKeys = text.replace(KEY_OR_ITS_START, (_, begin: string, body: string, end?: string) => {
    return begin + body.replace(end && KEY_LINE.test(body) ? BASE64 : LINE_OF_BASE64, MASK);
  });
  return withoutKeys.split('\n').map(maskSecrets).join('\n');
}
