import { Failure } from '@farhand/protocol';
import type { Git } from '../git/git.ts';
import { walkFolder } from '../os/walk-folder.ts';

/** Outside git, nothing says what is generated, and the folder may be a whole home. */
const MAX_WALKED_ENTRIES = 20_000;
const UNWALKED = /^(?:\.|node_modules$|__pycache__$)/;
/** A message could not carry these: a control character, or bytes that are not UTF-8. */
const UNTYPEABLE = /[\p{Cc}\uFFFD]/u;

async function listWithGit(git: Git): Promise<string[] | undefined> {
  // A folder that a checkout around it ignores has no files in git's view.
  const isIgnored = (await git.find('check-ignore', '--quiet', '.')) !== undefined;
  if (isIgnored) return undefined;
  const lists = await Promise.all([
    git.find('ls-files', '-z', '--cached', '--recurse-submodules'),
    git.find('ls-files', '-z', '--others', '--exclude-standard'),
  ]);
  // A file with a conflict is listed once for each side.
  return lists.includes(undefined) ? undefined : [...new Set(lists.join('').split('\0').slice(0, -1))];
}

/** Paths from git's folder: the tracked and unignored files of a checkout, or else those nearest the top. */
export async function listFiles(git: Git): Promise<string[]> {
  const listed = await listWithGit(git).catch((error: unknown) => {
    // Git is missing, or cannot cope with this folder.
    if (error instanceof Failure) return undefined;
    throw error;
  });
  const paths =
    listed ?? (await walkFolder(git.folder, { limit: MAX_WALKED_ENTRIES, enters: (name) => !UNWALKED.test(name) }));
  return paths.filter((path) => !UNTYPEABLE.test(path));
}
