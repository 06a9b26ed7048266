import type { IndexCopy } from './index-copy.ts';
import { fieldsOf, type RawName } from './names.ts';

/** How the files on disk differ from git's index. The name of a folder ends in a slash. */
export interface Status {
  /** Undefined before the first commit. */
  head?: string;
  /** The index has them otherwise than the last commit. The unmerged ones are among them. */
  staged: RawName[];
  unmerged: RawName[];
  modified: RawName[];
  deleted: RawName[];
  /** A folder among these is another checkout. */
  untracked: RawName[];
  /** A folder that is ignored as a whole stands for all that is in it. */
  ignored: RawName[];
  /** Submodules that are on another commit than the index has. */
  movedSubmodules: RawName[];
  /** Submodules with changed or new files inside. */
  editedSubmodules: RawName[];
}

/** The flags overrule a person's settings, which may hide changes. */
const FLAGS = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=none', '--no-renames'];
/** By the first character of a line, the number of fields before its name, and the place of its mode on disk. */
const LAYOUTS: Record<string, { fields: number; mode: number }> = {
  '1': { fields: 8, mode: 5 },
  u: { fields: 10, mode: 6 },
};

/** Git does not look at the folders in `except`. */
export async function readStatus({ run, prefix }: IndexCopy, except: string[]): Promise<Status> {
  const status: Status = {
    staged: [],
    unmerged: [],
    modified: [],
    deleted: [],
    untracked: [],
    ignored: [],
    movedSubmodules: [],
    editedSubmodules: [],
  };
  const paths = [...(prefix ? ['.'] : []), ...except.map((folder) => `:(exclude,literal)${folder}`)];
  const args = [
    '--no-optional-locks',
    'status',
    '--porcelain=v2',
    '-z',
    '--branch',
    '--no-ahead-behind',
    ...FLAGS,
    '--',
    ...paths,
  ];
  for (const line of fieldsOf(await run(args))) {
    const fields = line.split(' ');
    const [kind = '', states = '', submodule = ''] = fields;
    const layout = LAYOUTS[kind];
    const name = fields
      .slice(layout?.fields ?? 1)
      .join(' ')
      .slice(prefix.length);
    if (kind === '?' && name) status.untracked.push(name);
    if (kind === '!' && name) status.ignored.push(name);
    status.head ??= /^# branch\.oid (\w+)$/.exec(line)?.[1];
    if (kind === 'u') status.unmerged.push(name);
    if (layout && !states.startsWith('.')) status.staged.push(name);
    if (!layout || states.endsWith('.')) continue;
    if (fields[layout.mode] === '000000') status.deleted.push(name);
    else if (fields[layout.mode] !== '160000') status.modified.push(name);
    else {
      if (kind === 'u' || states.endsWith('T') || submodule[1] === 'C') status.movedSubmodules.push(name);
      if (/[MU]/.test(submodule)) status.editedSubmodules.push(name);
    }
  }
  return status;
}
