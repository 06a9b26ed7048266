import { createHash } from 'node:crypto';
import { existsSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { Failure, isOneOfNames, PortNumber } from '@farhand/protocol';
import { z } from 'zod';
import { engineEnvironment } from '../engines/environment.ts';
import { defaultEngine, enginesOf, isInstalled, locateEngine } from '../engines/lookup.ts';
import { ifPresent, replaceFile } from '../os/files.ts';
import { statePath } from '../state/layout.ts';
import { type DamagedFile, DamagedFileFailure, readSettingsFolder } from '../state/read-settings.ts';
import { parseAllowed } from './choices.ts';
import { parsePorts } from './listed-ports.ts';

const MAX_NAME_LENGTH = 200;

const ByEngine = z.record(z.string(), z.array(z.string()));
const LocalRepo = z.object({
  path: z.string(),
  name: z.string(),
  engine: z.string(),
  check: z.string().optional(),
  setup: z.string().optional(),
  /** The engine's permission mode. Without one, it asks first. */
  mode: z.string().optional(),
  /** What else a session may be started with, by engine. */
  modes: ByEngine.optional(),
  models: ByEngine.optional(),
  /** Loopback ports that previews and forwards may reach, whichever program listens on them. */
  ports: z.array(PortNumber).optional(),
  /** Where it was before it was moved, the latest first. */
  formerPaths: z.array(z.string()).optional(),
  /** When it was pointed away from each of those. */
  leftAt: z.record(z.string(), z.number()).optional(),
});
export type LocalRepo = z.infer<typeof LocalRepo>;
export type RepoSettings = Partial<Record<Exclude<keyof LocalRepo, 'formerPaths' | 'leftAt'>, string>> & {
  path: string;
};

/** A short hash of a repo's path, for the names of files and folders. */
export function repoKey(path: string): string {
  return createHash('sha256').update(path).digest('hex').slice(0, 16);
}

/** A file each, so that two commands at once cannot lose each other's repo. */
function repoFile(home: string, path: string): string {
  return join(statePath(home, 'repos'), `${repoKey(path)}.json`);
}

/** A path as a person typed it. One that does not exist is only made absolute. */
export function realPath(typed: string): string {
  const expand = (path: string): string => resolve(path.replace(/^~(?=$|\/)/, () => homedir()));
  const trimmed = expand(typed.trim());
  return (
    ifPresent(() => realpathSync.native(expand(typed))) ?? ifPresent(() => realpathSync.native(trimmed)) ?? trimmed
  );
}

export function requireFolder(typed: string): string {
  const path = realPath(typed);
  const found = ifPresent(() => statSync(path));
  if (found?.isDirectory()) return path;
  const cause = found ? `${path} is a file, not a folder` : `The folder ${path} does not exist`;
  throw new Failure('repo_not_found', `${cause}. Give the path of a folder on this machine.`);
}

export function findByName(repos: LocalRepo[], name: string): LocalRepo | undefined {
  return repos.find((repo) => isOneOfNames(name, [repo.name]));
}

function freeName(path: string, others: LocalRepo[]): string {
  const folder =
    basename(path)
      .trim()
      .slice(0, MAX_NAME_LENGTH - 10) || 'root';
  let name = folder;
  for (let number = 2; findByName(others, name); number++) name = `${folder}-${number}`;
  return name;
}

export function readRepos(home: string): { items: LocalRepo[]; damaged: DamagedFile[] } {
  const remedy = 'Its repo is not offered. Add that again with `farhand repo add PATH`, or delete the file.';
  return readSettingsFolder(statePath(home, 'repos'), LocalRepo, remedy);
}

export function listRepos(home: string): LocalRepo[] {
  return readRepos(home).items.sort((a, b) => a.name.localeCompare(b.name));
}

/** Undefined if it is not registered. Fails if its settings are damaged, since it would then seem to have none. */
export function findRepo(home: string, repoPath: string): LocalRepo | undefined {
  const { items, damaged } = readRepos(home);
  const file = damaged.find(({ path }) => path === repoFile(home, repoPath));
  if (file) throw new DamagedFileFailure(file);
  return items.find(({ path }) => path === repoPath);
}

/** The server can only name what the machine's owner registered. */
export function requireRepo(home: string, repoPath: string): LocalRepo {
  const repo = findRepo(home, repoPath);
  if (!repo)
    throw new Failure('repo_not_found', `${repoPath} is not a repo on that machine. Run \`farhand repo add\` there.`);
  if (existsSync(repoPath)) return repo;
  throw new Failure(
    'repo_not_found',
    `The folder ${repoPath} is gone. Restore it. If it was moved, run \`farhand repo add NEW_PATH --moved\` on that machine, or choose Add repo in the console.`,
  );
}

/** Adding a folder again changes the settings that are named and keeps the rest. An empty one clears it. */
export function addRepo(home: string, settings: RepoSettings, env: NodeJS.ProcessEnv = process.env): LocalRepo {
  const path = requireFolder(settings.path);
  const repos = listRepos(home);
  const before = repos.find((repo) => repo.path === path);
  const others = repos.filter((repo) => repo !== before);

  const name = settings.name?.trim() ?? before?.name ?? freeName(path, others);
  if (name === '' || name.length > MAX_NAME_LENGTH) {
    throw new Failure('invalid_request', `A repo's name is 1 to ${MAX_NAME_LENGTH} characters. Choose another.`);
  }
  const namesake = findByName(others, name);
  if (namesake)
    throw new Failure('conflict', `${namesake.path} is already named ${namesake.name}. Choose another name.`);

  const machine = engineEnvironment(env);
  const named = settings.engine === undefined ? undefined : locateEngine(home, settings.engine, machine).engine.name;
  const keep = (key: 'check' | 'setup' | 'mode'): string | undefined =>
    (settings[key] ?? before?.[key])?.trim() || undefined;
  const engine = named ?? before?.engine ?? defaultEngine(home, machine);
  // `qwen:7b` is a model, unless this machine has an agent of that name.
  const engines = enginesOf(home).filter((each) => !each.untested || isInstalled(each, machine));
  const allowed = (kind: 'model' | 'mode'): LocalRepo['models'] => {
    const list = settings[`${kind}s`];
    return list === undefined ? before?.[`${kind}s`] : parseAllowed(kind, list, engine, engines);
  };
  const commands = { check: keep('check'), setup: keep('setup') };
  const repo = {
    path,
    name,
    engine,
    ...commands,
    mode: keep('mode'),
    modes: allowed('mode'),
    models: allowed('model'),
    ports: settings.ports === undefined ? before?.ports : parsePorts(settings.ports),
    formerPaths: before?.formerPaths,
    leftAt: before?.leftAt,
  };
  replaceFile(repoFile(home, path), `${JSON.stringify(repo, null, 2)}\n`);
  return repo;
}

/** Its one file is rewritten and renamed, so that the daemon never sees the repo twice. */
export function saveNewPath(home: string, repo: LocalRepo, path: string): LocalRepo {
  const formerPaths = [repo.path, ...(repo.formerPaths ?? [])].filter((former) => former !== path);
  const moved = { ...repo, path, formerPaths, leftAt: { ...repo.leftAt, [repo.path]: Date.now() } };
  replaceFile(repoFile(home, repo.path), `${JSON.stringify(moved, null, 2)}\n`);
  renameSync(repoFile(home, repo.path), repoFile(home, path));
  return moved;
}

export function removeRepo(home: string, nameOrPath: string): LocalRepo {
  const repos = listRepos(home);
  const repo = findByName(repos, nameOrPath) ?? repos.find(({ path }) => path === realPath(nameOrPath));
  if (!repo) {
    const known = repos.map(({ name }) => name).join(', ') || 'none';
    throw new Failure('repo_not_found', `No repo here is called ${nameOrPath}. This machine has: ${known}.`);
  }
  rmSync(repoFile(home, repo.path), { force: true });
  return repo;
}
