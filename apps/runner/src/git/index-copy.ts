import { copyFileSync, mkdtempSync, rmSync, statSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { ifPresent } from '../os/files.ts';
import type { Git, GitOptions } from './git.ts';
import { fieldsOf, joinFields, type RawName } from './names.ts';

const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
].flatMap((setting) => ['-c', setting]);

/** A file's mode and the id of its content, as in `100644 e69de29…`. */
export type Entry = string;

export const SUBMODULE_MODE = '160000';
export const LINK_MODE = '120000';

/** A private copy of git's index. Names are relative to the folder under review. */
export interface IndexCopy {
  file: string;
  /** The checkout's own git folder. */
  gitDir: string;
  /** The path from the top of the checkout to that folder. */
  prefix: RawName;
  run(args: string[], options?: GitOptions): Promise<Buffer>;
  /** Ignored files are left out. The name of another checkout ends in a slash. */
  untracked(): Promise<RawName[]>;
  put(entries: [RawName, Entry][]): Promise<void>;
}

export async function indexFileOf(git: Git): Promise<string> {
  return resolve(git.folder, await git.text(['rev-parse', '--git-path', 'index']));
}

/** Git can work on the copy without writing or locking anything in the repository. */
export async function withIndexCopy<Value>(git: Git, use: (index: IndexCopy) => Promise<Value>): Promise<Value> {
  const [original, prefix] = await Promise.all([
    indexFileOf(git),
    git.run(['rev-parse', '--show-prefix']).then((line) => line.toString('latin1').slice(0, -1)),
  ]);
  const scratch = mkdtempSync(join(tmpdir(), 'farhand-review-'));
  const file = join(scratch, 'index');
  const run: IndexCopy['run'] = (args, options) =>
    git.run([...SETTINGS, ...args], { ...options, env: { ...options?.env, GIT_INDEX_FILE: file } });
  try {
    ifPresent(() => {
      // By the index's own time, git knows which files may have changed in the instant that it was written.
      const { atime, mtime } = statSync(original);
      copyFileSync(original, file);
      utimesSync(file, atime, mtime);
    });
    return await use({
      file,
      gitDir: dirname(original),
      prefix,
      run,
      untracked: async () => fieldsOf(await run(['ls-files', '-z', '--others', '--exclude-standard'])),
      async put(entries) {
        const input = joinFields(entries.map(([name, entry]) => `${entry}\t${prefix}${name}`));
        await run(['update-index', '-z', '--index-info'], { input });
      },
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Undefined for an entry that is no submodule. */
export function submoduleCommit(entry: Entry | undefined): string | undefined {
  return entry?.startsWith(SUBMODULE_MODE) ? entry.slice(SUBMODULE_MODE.length + 1) : undefined;
}
