import type { Git } from '../git/git.ts';
import { type Entry, withIndexCopy } from '../git/index-copy.ts';
import { bytesOf, type RawName } from '../git/names.ts';

const LISTED = /^(\d+ \w+) 0\t([^\0]*)\0.*?size: (\d+)/gms;

/** By `name` and entry, the size that each file had on disk when git last found it unchanged. */
export function sizesInIndex(git: Git): Promise<(name: RawName, entry: Entry | undefined) => number | undefined> {
  return withIndexCopy(git, async ({ run }) => {
    const listed = (await run(['ls-files', '-z', '--stage', '--debug'])).toString('latin1');
    const sizes = new Map(
      [...listed.matchAll(LISTED)].map(([, entry, name, size]) => [`${entry} ${name}`, Number(size)]),
    );
    return (name, entry) => sizes.get(`${entry} ${name}`);
  });
}

/** Where git converts line endings, a file may have lain on disk with either kind. Its `size` tells which. */
export function withOwnEndings(checkedOut: Buffer, size: number | undefined): Buffer {
  if (!size || size === checkedOut.length) return checkedOut;
  const text = checkedOut.toString('latin1');
  const asItWas = ['\n', '\r\n'].map((ending) => text.replace(/\r?\n/g, ending)).find(({ length }) => length === size);
  return asItWas === undefined ? checkedOut : bytesOf(asItWas);
}
