import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, utimesSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type Diff, Failure, parseJson } from '@farhand/protocol';
import type { Git } from '../git/git.ts';
import type { RawName } from '../git/names.ts';
import type { Status } from '../git/status.ts';
import { ifPresent, replaceFile } from '../os/files.ts';
import { containsPath } from '../os/paths.ts';
import { statePath } from '../state/layout.ts';
import { repoKey } from '../workspaces/repos.ts';

/** Something that git lists as changed, and that a checkpoint does not hold. */
export interface LeftOut {
  /** That of a folder ends in a slash. */
  name: RawName;
  why: 'checkout' | 'huge' | 'folder' | 'unreadable';
  isNew: boolean;
  /** Differs if it has changed, as far as that can be told. */
  stamp: string;
  fileCount?: number;
}

/** A folder's tracked and unignored files at one moment. */
export interface Checkpoint extends Pick<Status, 'head' | 'staged' | 'unmerged'> {
  underWay: Diff['underWay'];
  tree: string;
  /** The content on disk of each file that differed from git's index. The tree has it as git's filters left it. */
  unfiltered: Record<RawName, string>;
  untracked: RawName[];
  /** What was there and ignored, so that a later change to `.gitignore` does not make it look new. */
  ignored: RawName[];
  leftOut: LeftOut[];
}

/** A commit, to compare with as if it were a checkpoint. */
export function asCheckpoint(tree: string): Checkpoint {
  return { tree, staged: [], unmerged: [], underWay: null, unfiltered: {}, untracked: [], ignored: [], leftOut: [] };
}

export function readJson<Value>(path: string): Value | undefined {
  return parseJson(ifPresent(() => readFileSync(path, 'utf8')) ?? '') as Value | undefined;
}

export function storePath(home: string, folder: string): string {
  return join(statePath(home, 'checkpoints'), repoKey(folder));
}

/** Where one folder's checkpoints are kept: in Farhand's home, so that nothing is written to its repository. */
export class CheckpointStore {
  readonly path: string;
  /** It reads the repository's objects and the store's, and writes only to the store. */
  readonly git: Git;
  /** The same folder, without the store. */
  readonly ownGit: Git;
  /** Farhand's own state, if that lies in the folder. To put back a database's files would ruin it. */
  readonly ownFolders: string[];

  private constructor(path: string, git: Git, home: string) {
    const state = home === git.folder ? ['runner', 'server', 'logs'].map((name) => join(home, name)) : [home];
    this.ownFolders = state.filter((each) => containsPath(git.folder, each)).map((each) => relative(git.folder, each));
    this.path = path;
    this.ownGit = git;
    this.git = git.using({ GIT_OBJECT_DIRECTORY: join(path, 'objects') });
  }

  static async open(home: string, git: Git): Promise<CheckpointStore> {
    const path = storePath(home, git.folder);
    const objects = await git.run(['rev-parse', '--path-format=absolute', '--git-path', 'objects']);
    const alternates = join(path, 'objects/info/alternates');
    if (!ifPresent(() => readFileSync(alternates))?.equals(objects)) replaceFile(alternates, objects);
    return new CheckpointStore(path, git, realpathSync.native(home));
  }

  /** Returns its id, which is the same for equal checkpoints. */
  save(checkpoint: Checkpoint): string {
    const text = JSON.stringify(checkpoint);
    const id = createHash('sha256').update(text).digest('hex');
    // Like git's objects, it is removed by the time at which it was last written.
    if (existsSync(this.#fileOf(id))) utimesSync(this.#fileOf(id), new Date(), new Date());
    else replaceFile(this.#fileOf(id), text);
    return id;
  }

  /** Undefined if it has been removed. */
  async find(id: string): Promise<Checkpoint | undefined> {
    const checkpoint = readJson<Checkpoint>(this.#fileOf(id));
    return checkpoint && (await this.git.find('cat-file', '-e', checkpoint.tree)) !== undefined
      ? checkpoint
      : undefined;
  }

  async require(id: string): Promise<Checkpoint> {
    const checkpoint = await this.find(id);
    if (checkpoint) return checkpoint;
    throw new Failure('conflict', 'That checkpoint is no longer on the machine. Old ones are removed to save room.');
  }

  #fileOf(id: string): string {
    return join(this.path, 'checkpoints', `${id}.json`);
  }
}
