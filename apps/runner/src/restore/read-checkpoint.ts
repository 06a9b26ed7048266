import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '@farhand/protocol';
import type { Checkpoint, CheckpointStore } from '../checkpoints/store.ts';
import { type Git, WRITE_LIMIT_MS } from '../git/git.ts';
import { withIndexCopy } from '../git/index-copy.ts';
import { joinFields, type RawName, readable } from '../git/names.ts';
import { oneByOne, readState } from './disk.ts';

type Take = (name: RawName, bytes: Buffer) => void;

function gone(name: RawName): Failure {
  return new Failure('conflict', `Nothing was changed. The earlier ${readable(name)} is no longer on the machine.`);
}

/** The output is a line for each object, which ends in its size, and then its bytes and a line feed. */
async function readUnfiltered(git: Git, { unfiltered }: Checkpoint, names: RawName[], take: Take): Promise<void> {
  const chunks: Buffer[] = [];
  const input = names.map((name) => `${unfiltered[name]}\n`).join('');
  await git.run(['cat-file', '--batch'], { input, onOutput: (chunk) => chunks.push(chunk) });
  const output = Buffer.concat(chunks);
  let at = 0;
  for await (const name of oneByOne(names)) {
    const start = output.indexOf('\n', at) + 1;
    const size = /^\w+ blob (\d+)\n$/.exec(output.toString('latin1', at, start))?.[1];
    if (!size) throw gone(name);
    take(name, output.subarray(start, start + Number(size)));
    at = start + Number(size) + 1;
  }
}

/** Git writes them into `scratch`, through the person's own filters, such as those of LFS and for line endings. */
function checkOut(
  git: Git,
  { tree }: Checkpoint,
  names: RawName[],
  scratch: string,
  ownRules: boolean,
  take: Take,
): Promise<void> {
  return withIndexCopy(git, async ({ run, prefix }) => {
    mkdirSync(scratch, { recursive: true, mode: 0o700 });
    await run(['read-tree', '--no-sparse-checkout', tree]);
    // Git prefers the `.gitattributes` of its work tree. In an empty one it takes those of the checkpoint.
    const place = ownRules ? [`--work-tree=${scratch}`, 'checkout-index'] : ['checkout-index', `--prefix=${scratch}/`];
    const input = joinFields(ownRules ? names.map((name) => prefix + name) : names);
    await run(['-c', 'core.symlinks=true', ...place, '--force', '-z', '--stdin'], { input, limitMs: WRITE_LIMIT_MS });
    for await (const name of oneByOne(names)) {
      const { state, bytes } = readState(scratch, prefix + name);
      if (!state) throw gone(name);
      take(name, bytes);
    }
  });
}

/** Gives `take` each of these files of a checkpoint, as it lay on disk. `ownRules` says that `.gitattributes` has changed since. */
export async function readFromCheckpoint(
  { git }: CheckpointStore,
  checkpoint: Checkpoint,
  { names, scratch, ownRules }: { names: RawName[]; scratch: string; ownRules: boolean },
  take: Take,
): Promise<void> {
  const isKept = (name: RawName): boolean => Object.hasOwn(checkpoint.unfiltered, name);
  const [kept, others] = [names.filter(isKept), names.filter((name) => !isKept(name))];
  if (kept.length > 0) await readUnfiltered(git, checkpoint, kept, take);
  if (others.length > 0) await checkOut(git, checkpoint, others, join(scratch, checkpoint.tree), ownRules, take);
}
