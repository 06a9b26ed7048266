import { isPictureName, type PictureSide } from '@farhand/protocol';
import type { Change, Comparison } from '../checkpoints/list-changes.ts';
import type { Git } from '../git/git.ts';
import type { Entry } from '../git/index-copy.ts';
import type { RawName } from '../git/names.ts';
import { diffTrees } from '../git/tree-diff.ts';

/** Git LFS allows no larger pointer. */
const MAX_POINTER_BYTES = 1024;
const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:([0-9a-f]{64})\nsize (\d{1,15})\n$/;

/** Its `version` is the id of git's object. Where that is a pointer, `lfsId` names what it points to. */
export type StoredPicture = PictureSide & { lfsId?: string };
export type StoredPictures = { before?: StoredPicture; after?: StoredPicture };

const isSvgName = (name: RawName): boolean => /\.svg$/i.test(name);
/** A link or a submodule has none. */
const fileIdOf = (entry: Entry | undefined): string | undefined => /^100\d{3} (\w+)$/.exec(entry ?? '')?.[1];
const asLines = (ids: string[]): string => ids.map((id) => `${id}\n`).join('');

async function describeObjects(git: Git, ids: string[]): Promise<Map<string | undefined, StoredPicture>> {
  const found = new Map<string | undefined, StoredPicture>();
  const sizes = await git.text(['cat-file', '--batch-check'], { input: asLines(ids) });
  for (const [, version = '', bytes] of sizes.matchAll(/^(\w+) blob (\d+)$/gm))
    found.set(version, { version, bytes: Number(bytes) });

  const small = [...found.values()].filter(({ bytes }) => bytes <= MAX_POINTER_BYTES);
  if (small.length === 0) return found;
  // Each is a line that describes it, its bytes, and a line feed.
  const contents = await git.run(['cat-file', '--batch'], { input: asLines(small.map(({ version }) => version)) });
  let at = 0;
  for (const { version, bytes } of small) {
    const start = contents.indexOf('\n', at) + 1;
    const [, lfsId, size] = POINTER.exec(contents.toString('latin1', start, start + bytes)) ?? [];
    if (lfsId) found.set(version, { version, bytes: Number(size), lfsId });
    at = start + bytes + 1;
  }
  return found;
}

/** The pictures on each side of these changes, by name. They are as git's filters left them, like any diff. */
export async function findPictures(
  { store, from, to }: Comparison,
  changes: Change[],
): Promise<Map<RawName, StoredPictures>> {
  // With any other reason to omit it, a checkpoint does not hold the file as it was.
  const named = changes.filter(({ name, omitted }) => isPictureName(name) && (!omitted || omitted === 'binary'));
  const pictures = new Map<RawName, StoredPictures>();
  if (named.length === 0) return pictures;

  const entries = new Map((await diffTrees(store.git, from.tree, to.tree)).map((entry) => [entry.name, entry]));
  const idsOf = (change: Change): (string | undefined)[] => [
    isPictureName(change.from) ? fileIdOf(entries.get(change.from)?.from) : undefined,
    fileIdOf(entries.get(change.name)?.to),
  ];
  const objects = await describeObjects(
    store.git,
    named.flatMap(idsOf).flatMap((id) => id ?? []),
  );
  for (const change of named) {
    const sides = idsOf(change).map((id) => objects.get(id));
    const isText = change.omitted !== 'binary' && !isSvgName(change.name) && !sides.some((side) => side?.lfsId);
    const [before, after] = sides;
    if (!isText && (before || after)) pictures.set(change.name, { before, after });
  }
  return pictures;
}

export function withoutLfsIds({ before, after }: StoredPictures): { before?: PictureSide; after?: PictureSide } {
  const side = (stored?: StoredPicture): PictureSide | undefined =>
    stored && { version: stored.version, bytes: stored.bytes };
  return { before: side(before), after: side(after) };
}
