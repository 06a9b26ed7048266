import { Failure } from '@farhand/protocol';
import {
  addRepo,
  engineEnvironment,
  findMovedRepo,
  type LocalRepo,
  listRepos,
  moveRepo,
  type RepoSettings,
  requireFolder,
} from '@farhand/runner';
import { quote } from 'shlex';
import { agrees } from '../terminal/agrees.ts';
import { oneLine } from '../terminal/print.ts';

function asksToMove(lost: LocalRepo, { path, name }: RepoSettings): Promise<boolean> {
  const fact = oneLine(`The repo ${lost.name} was at ${lost.path}, and is no longer.`);
  if (process.stdin.isTTY && process.stderr.isTTY)
    return agrees(`${fact} Point it at ${oneLine(path)}, keeping its settings and history? [Y/n] `);
  const add = `farhand repo add ${quote(path)}`;
  const move = `${add}${name === undefined ? '' : ` --name ${quote(name)}`} --moved`;
  throw new Failure('conflict', `${fact} To point it here, run \`${move}\`. For another repo, \`${add} --name NAME\`.`);
}

/** `--moved` may be repeated once it has worked, and otherwise needs a repo to move. */
function requireMovedAlready(home: string, path: string): void {
  const there = listRepos(home).find((repo) => repo.path === path);
  if (there?.formerPaths) return;
  throw new Failure(
    'conflict',
    there
      ? `${path} is the repo ${there.name}. To point another at it, run \`farhand repo rm ${quote(there.name)}\` first.`
      : 'No repo of that name has lost its folder. Name the one that was moved with --name; `farhand repo ls` lists them.',
  );
}

/** Registers a folder. If a repo of its name has lost its own, the person may point that repo here, and is told. */
export async function addOrMoveRepo(
  home: string,
  given: RepoSettings & { moved?: boolean },
): Promise<LocalRepo & { moved?: true }> {
  const settings = { ...given, path: requireFolder(given.path) };
  const lost = findMovedRepo(home, settings);
  if (!lost && given.moved) requireMovedAlready(home, settings.path);
  if (!lost || !(given.moved || (await asksToMove(lost, settings)))) return addRepo(home, settings);

  const { notes } = await moveRepo(home, lost, settings.path, engineEnvironment(process.env));
  for (const line of [`Pointed ${lost.name} at ${settings.path}.`, ...notes]) console.error(oneLine(line));
  return { ...addRepo(home, { ...settings, name: undefined }), moved: true };
}
