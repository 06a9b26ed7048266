import type { Git } from './git.ts';
import { type Entry, withIndexCopy } from './index-copy.ts';
import { fieldsOf, joinFields, type RawName } from './names.ts';

export interface Snapshot {
  /** What a commit would hold for each tracked or unignored file. A deleted or ignored file has no entry. */
  entries: Map<RawName, Entry>;
  /** Untracked git repositories inside the folder. */
  checkouts: RawName[];
}

/** The version of a file that a commit would delete. */
export const ABSENT = 'absent';

export const versionIn = ({ entries }: Snapshot, name: RawName): string => entries.get(name) ?? ABSENT;

interface Options {
  only?: Set<RawName>;
  /** Writes the content to the repository, so that it can be committed whatever then happens on disk. */
  store?: boolean;
}

/** Identifies the folder's files by their content. It reads only those that git's index shows as changed or new. */
export function takeSnapshot(git: Git, { only, store }: Options = {}): Promise<Snapshot> {
  const isWanted = (name: RawName): boolean => only?.has(name) ?? true;
  return withIndexCopy(git, async (index) => {
    const tracked = async (filter: string): Promise<RawName[]> =>
      fieldsOf(await index.run(['diff-files', '-z', '--name-only', '--relative', '--ignore-submodules=dirty', filter]));
    const update = (flags: string[], names: RawName[]): Promise<Buffer> =>
      index.run(['update-index', ...flags, '-z', '--stdin'], { input: joinFields(names.filter(isWanted)) });

    const [deleted, touched, untracked] = await Promise.all([
      tracked('--diff-filter=D'),
      tracked('--diff-filter=d'),
      index.untracked(),
    ]);
    const added = untracked.filter((name) => !name.endsWith('/'));
    await update(['--force-remove'], deleted);
    await update(['--add', '--remove', '--replace', ...(store ? [] : ['--info-only'])], [...touched, ...added]);

    const listed = fieldsOf(await index.run(['ls-files', '-z', '--stage'])).map((line): [RawName, Entry] => {
      const tab = line.indexOf('\t');
      return [line.slice(tab + 1), line.slice(0, line.lastIndexOf(' ', tab))];
    });
    return {
      entries: new Map(listed.filter(([name]) => isWanted(name))),
      checkouts: untracked.filter((name) => name.endsWith('/')).map((name) => name.slice(0, -1)),
    };
  });
}
