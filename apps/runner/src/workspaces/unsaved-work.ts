import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type Git, GitRefusal } from '../git/git.ts';
import { unfinishedAt } from '../git/under-way.ts';
import { checkoutsOf } from '../git/worktree-list.ts';
import { listFolder } from '../os/files.ts';
import { containsPath } from '../os/paths.ts';
import { ownIgnoredFiles } from './ignored-files.ts';
import { firstOwnFile, isOwnEdit } from './own-files.ts';
import { moduleRepositories, onlyCopies, recordedSubmoduleCommits } from './submodule-commits.ts';
import { linesOf } from './worktree-git.ts';

const MAX_NAMED = 5;
/** The flags overrule a person's settings, which may hide untracked files. Submodules are looked into one by one. */
const STATUS = ['--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--ignore-submodules=dirty'];
const IN_WORDS = new Intl.ListFormat('en-GB');

/** What a checkout and the submodules in it hold. Paths are from its top. */
interface Findings {
  changes: number;
  ignored: string[];
  operations: string[];
  /** Submodules whose repository is inside their own folder. */
  embedded: string[];
}

type IndexEntry = { isHidden: boolean; isSubmodule: boolean; id: string; name: string };

async function indexOf(git: Git): Promise<IndexEntry[]> {
  return linesOf(await git.text(['ls-files', '-z', '-v', '--stage']), '\0').flatMap((line) => {
    const [, tag = '', mode, id = '', name = ''] = line.match(/^(\S) (\d+) (\w+) \d\t(.*)$/s) ?? [];
    const entry = { isHidden: /[a-zS]/.test(tag) && mode !== '120000', isSubmodule: mode === '160000', id, name };
    return entry.isHidden || entry.isSubmodule ? entry : [];
  });
}

/** Edits to files that are marked assume-unchanged or skip-worktree, which `git status` leaves out. */
async function countHiddenEdits(git: Git, index: IndexEntry[]): Promise<number> {
  const hidden = index.filter(({ isSubmodule, name }) => !isSubmodule && existsSync(join(git.folder, name)));
  if (hidden.length === 0) return 0;
  const input = hidden.map(({ name }) => `${name}\n`).join('');
  const ids = linesOf(await git.text(['hash-object', '--stdin-paths'], { input }));
  return hidden.filter(({ id }, position) => id !== ids[position]).length;
}

type Files = Pick<Findings, 'changes' | 'ignored'>;

/** Of the lines of a status, what is from after `since`. Whatever is staged counts. */
async function filesSince({ folder }: Git, status: string[], since: number): Promise<Files> {
  const files: Files = { changes: 0, ignored: [] };
  for (const line of status) {
    const [code, name] = [line.slice(0, 2), line.slice(3)];
    const own = ['!!', '??'].includes(code)
      ? await firstOwnFile(folder, name, since, code === '!!')
      : (code[0] !== ' ' || (await isOwnEdit(join(folder, name), since))) && name;
    if (own && code === '!!') files.ignored.push(own);
    else if (own) files.changes++;
  }
  return files;
}

async function allFiles(git: Git, status: string[], mainFolder: string): Promise<Files> {
  const ignored = status.filter((line) => line.startsWith('!!')).map((line) => line.slice(3));
  return { changes: status.length - ignored.length, ignored: await ownIgnoredFiles(git, mainFolder, ignored) };
}

async function lookInto(git: Git, mainFolder: string, since: number | undefined): Promise<Findings> {
  const [status, index, gitDir] = await Promise.all([
    git.text(['status', ...STATUS, '--ignored=matching']).then((output) => linesOf(output, '\0')),
    indexOf(git),
    git.text(['rev-parse', '--absolute-git-dir']),
  ]);
  const files = await (since === undefined ? allFiles(git, status, mainFolder) : filesSince(git, status, since));
  const found: Findings = {
    changes: files.changes + (await countHiddenEdits(git, index)),
    ignored: files.ignored,
    operations: [unfinishedAt(gitDir) ?? []].flat(),
    embedded: [],
  };
  for (const { name } of index.filter(({ isSubmodule }) => isSubmodule)) {
    const folder = join(git.folder, name);
    if (!existsSync(join(folder, '.git'))) {
      // Git does not see files in a submodule that is not checked out.
      found.changes += listFolder(folder).length;
      continue;
    }
    const inner = await lookInto(git.inside(name), join(mainFolder, name), since);
    found.changes += inner.changes;
    found.ignored.push(...inner.ignored.map((path) => join(name, path)));
    found.operations.push(...inner.operations);
    found.embedded.push(...inner.embedded.map((path) => join(name, path)));
    if (existsSync(join(folder, '.git/HEAD'))) found.embedded.push(name);
  }
  return found;
}

/** A worktree's submodules have repositories of their own, which go with it. */
async function countSubmoduleCommits(git: Git, main: Git, embedded: string[]): Promise<number> {
  const gitDir = await git.text(['rev-parse', '--absolute-git-dir']);
  const modules = moduleRepositories(gitDir);
  if (modules.length + embedded.length === 0) return 0;
  const mainGitDir = await main.text(['rev-parse', '--absolute-git-dir']);
  const recorded = await recordedSubmoduleCommits(git);
  const counts = await Promise.all([
    ...modules.map((path) => onlyCopies(git, join(gitDir, path), join(mainGitDir, path), recorded)),
    ...embedded.map((path) => onlyCopies(git, join(path, '.git'), join(main.folder, path, '.git'), recorded)),
  ]);
  return counts.flat().length;
}

function counted(count: number, one: string, many: string): string[] {
  return count === 0 ? [] : [`${count} ${count === 1 ? one : many}`];
}

function named(names: string[], one: string, many: string): string[] {
  const listed = [...names.slice(0, MAX_NAMED), ...counted(Math.max(0, names.length - MAX_NAMED), 'more', 'more')];
  return counted(names.length, one, many).map((words) => `${words} (${listed.join(', ')})`);
}

interface Counting {
  ignoredFiles?: boolean;
  /** Only files from after this time count, and those in ignored folders do too. */
  since?: number;
}

/** In words, what removing a worktree would lose. `main` is at the top of the repo's own checkout. */
export async function unsavedWork(
  git: Git,
  main: Git,
  { ignoredFiles = true, since }: Counting = {},
): Promise<string | null> {
  try {
    const [found, stray, checkouts] = await Promise.all([
      lookInto(git, main.folder, since),
      git.text(['rev-list', '--count', 'HEAD', '--not', '--branches', '--remotes', '--tags', '--']),
      checkoutsOf(git),
    ]);
    const inner = checkouts.filter(({ path }) => containsPath(git.folder, path) && existsSync(path));
    const losses = [
      ...[...new Set(found.operations)].map((operation) => `an unfinished ${operation}`),
      ...counted(found.changes, 'uncommitted change', 'uncommitted changes'),
      ...counted(Number(stray), 'commit on no branch', 'commits on no branch'),
      ...counted(
        await countSubmoduleCommits(git, main, found.embedded),
        'submodule commit that is nowhere else',
        'submodule commits that are nowhere else',
      ),
      ...named(ignoredFiles ? found.ignored : [], 'ignored file of its own', 'ignored files of its own'),
      ...named(
        inner.flatMap(({ path }) => relative(git.folder, path) || []),
        'worktree inside it',
        'worktrees inside it',
      ),
    ];
    return IN_WORDS.format(losses) || null;
  } catch (error) {
    if (error instanceof GitRefusal) return 'files that git cannot account for';
    throw error;
  }
}
