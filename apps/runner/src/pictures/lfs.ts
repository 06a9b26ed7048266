import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import type { Git } from '../git/git.ts';
import { ifPresent } from '../transcripts/files.ts';

/** What a pointer stands for, from the machine's own store. Looking at a diff never downloads from a remote. */
export async function readLfsObject(git: Git, id: string, bytes: number): Promise<Buffer> {
  const [gitDir, storage] = await Promise.all([
    git.text(['rev-parse', '--path-format=absolute', '--git-common-dir']),
    git.find('config', '--type=path', 'lfs.storage'),
  ]);
  const path = resolve(gitDir, storage || 'lfs', 'objects', id.slice(0, 2), id.slice(2, 4), id);
  if ((await ifPresent(stat(path)))?.size === bytes) return readFile(path);
  throw new Failure('not_found', 'Git LFS does not have this version on the machine. Run `git lfs fetch` there.');
}
