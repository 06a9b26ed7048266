import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git.ts';
import { SUBMODULE_MODE } from './index-copy.ts';
import { readable } from './names.ts';
import { takeSnapshot } from './snapshot.ts';

/** In a submodule that is empty or broken, git answers for the checkout around it. */
async function isCheckedOut(git: Git): Promise<boolean> {
  return existsSync(join(git.folder, '.git')) && (await git.find('rev-parse', '--show-prefix')) === '';
}

/** A hash of the tracked and unignored files, with those of the checkouts inside. What is staged or committed plays no part. */
export async function fingerprintOf(git: Git): Promise<string> {
  const { entries, checkouts } = await takeSnapshot(git);
  const submodules = [...entries].filter(([, entry]) => entry.startsWith(SUBMODULE_MODE)).map(([name]) => name);
  for (const name of [...submodules, ...checkouts]) {
    const inner = git.inside(readable(name));
    if (await isCheckedOut(inner)) entries.set(name, await fingerprintOf(inner));
  }
  const hash = createHash('sha256');
  for (const name of [...entries.keys()].sort()) hash.update(`${name}\0${entries.get(name)}\0`);
  return hash.digest('hex');
}
