import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { Failure } from '@farhand/protocol';
import type { Account } from './account.ts';
import { unpackBundledPostgres } from './bundled.ts';

const OLDEST_MAJOR = 15;
const PROBE_DEADLINE_MS = 10_000;
/** A lent account cannot reach into root's home, so root keeps the bundled binaries where anyone can read them. */
const ROOT_CACHE_DIR = '/var/cache/farhand';

type Search = {
  /** The embedded database's own folder. */
  dir: string;
  account: Account;
  /** An existing cluster's major version, which only binaries of that version can open. */
  major: number | undefined;
  systemDirs: string[];
};

/** The `bin` folders of a parent's versioned installs, newest first. */
function versionedBins(parent: string, prefix: string): string[] {
  if (!existsSync(parent)) return [];
  return readdirSync(parent)
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name, 'bin'));
}

/** PATH, then where Debian, Red Hat, Homebrew and Postgres.app install. */
export function systemBinDirs(): string[] {
  return [
    ...(process.env.PATH ?? '').split(delimiter).filter(isAbsolute),
    ...versionedBins('/usr/lib/postgresql', ''),
    ...versionedBins('/usr', 'pgsql-'),
    ...versionedBins('/opt/homebrew/opt', 'postgresql'),
    ...versionedBins('/usr/local/opt', 'postgresql'),
    ...versionedBins('/Applications/Postgres.app/Contents/Versions', ''),
  ];
}

/** Asks as the account, so binaries that it cannot reach or load do not count. */
function majorOf(binDir: string, account: Account): number | undefined {
  if (!existsSync(join(binDir, 'initdb'))) return undefined;
  const options = { ...account, cwd: '/', encoding: 'utf8', timeout: PROBE_DEADLINE_MS } as const;
  const version = spawnSync(join(binDir, 'postgres'), ['--version'], options).stdout?.match(/\) (\d+)/);
  return version ? Number(version[1]) : undefined;
}

function* candidates({ dir, account, systemDirs }: Search): Generator<string> {
  yield* systemDirs;
  const cacheDir = account.uid === undefined ? dir : ROOT_CACHE_DIR;
  unpackBundledPostgres(cacheDir);
  yield* versionedBins(cacheDir, 'postgres-');
}

/** The folder of the machine's own Postgres if it has a fitting one, else of the bundled one. */
export function findBinaries(search: Search): string {
  for (const binDir of candidates(search)) {
    const major = majorOf(binDir, search.account);
    if (major && (search.major ? major === search.major : major >= OLDEST_MAJOR)) return binDir;
  }
  throw new Failure(
    'unavailable',
    search.major
      ? `The database in ${search.dir} needs Postgres ${search.major}, which is not installed. Install that version.`
      : `No Postgres runs on this machine. Install Postgres ${OLDEST_MAJOR} or later, and start again.`,
  );
}
