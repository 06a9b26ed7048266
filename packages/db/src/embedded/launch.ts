import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '@farhand/protocol';
import { type Account, giveTo, postgresAccount } from './account.ts';
import { findBinaries, systemBinDirs } from './binaries.ts';
import { type Cluster, clusterMajor, SUPERUSER } from './cluster.ts';
import { newPassword, readPassword, savePassword } from './password.ts';
import { freePort } from './ports.ts';
import { type Postmaster, settledPostmaster } from './postmaster.ts';
import { publishFolder } from './publish-folder.ts';

const LOCALE = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
const LENT_FOLDER = '/proc/self/fd/3';

type Install = { cluster: Cluster; binDir: string; account: Account };

/**
 * Runs a Postgres program on a folder. A lent account cannot walk a path through a 0700 parent, so it inherits
 * the folder open and names it by descriptor. A session of its own keeps the terminal's Ctrl-C away from it.
 */
async function runOn(
  { cluster, binDir, account }: Install,
  program: string,
  folder: string,
  args: (folder: string) => string[],
  input?: string,
): Promise<ChildProcess> {
  giveTo(folder, account);
  const logFd = openSync(cluster.logFile, 'a', 0o600);
  const folderFd = openSync(folder, 'r');
  const child = spawn(join(binDir, program), args(account.uid === undefined ? folder : LENT_FOLDER), {
    ...account,
    cwd: '/',
    env: { PATH: '/usr/bin:/bin', LC_ALL: LOCALE },
    detached: true,
    stdio: [input ? 'pipe' : 'ignore', logFd, logFd, folderFd],
  });
  closeSync(logFd);
  closeSync(folderFd);
  await once(child, 'spawn');
  // If it exits before it has read this, its code says so.
  child.stdin?.on('error', () => child.stdin?.destroy()).end(input);
  return child;
}

function startFailure({ logFile, dataDir }: Cluster): Failure {
  const lines = readFileSync(logFile, 'utf8').split('\n');
  const cause = lines.findLast((line) => /FATAL|PANIC|error/.test(line))?.replace(/^.*?(FATAL|PANIC|error):\s*/, '');
  const why = cause?.replaceAll(LENT_FOLDER, dataDir) ?? 'it gave no reason';
  const remedy = `See ${logFile}. If a file in ${dataDir} is damaged, restore a backup, or move that folder away to start empty.`;
  return new Failure('unavailable', `Postgres did not start: ${why}. ${remedy}`);
}

async function initialise(install: Install): Promise<void> {
  const { cluster } = install;
  if (!readPassword(cluster)) savePassword(cluster, newPassword());
  const staging = mkdtempSync(join(cluster.dir, 'initialising-'));
  try {
    writeFileSync(join(staging, 'password'), readFileSync(cluster.passwordFile));
    const initdb = await runOn(install, 'initdb', staging, (folder) => [
      `--pgdata=${folder}/data`,
      `--pwfile=${folder}/password`,
      `--username=${SUPERUSER}`,
      `--locale=${LOCALE}`,
      '--encoding=UTF8',
      '--auth=scram-sha-256',
    ]);
    const [code] = await once(initdb, 'exit');
    if (code !== 0) throw startFailure(cluster);
    publishFolder(join(staging, 'data'), cluster.dataDir);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** In single-user mode, Postgres asks whoever owns its files for no password. */
async function resetPassword(install: Install): Promise<void> {
  const [{ cluster }, password] = [install, newPassword()];
  const args = (folder: string): string[] => ['--single', '-D', folder, '-c', 'exit_on_error=on', 'postgres'];
  const command = `alter role ${SUPERUSER} password '${password}'\n`;
  const [code] = await once(await runOn(install, 'postgres', cluster.dataDir, args, command), 'exit');
  if (code !== 0) throw startFailure(cluster);
  savePassword(cluster, password);
}

/** Starts the cluster's server on a free loopback port, making the cluster first if need be. */
export async function launch(cluster: Cluster, systemDirs: string[]): Promise<Postmaster> {
  const account = postgresAccount(cluster.dataDir);
  const major = clusterMajor(cluster);
  const search = { dir: cluster.dir, account, major, systemDirs: major ? systemBinDirs() : systemDirs };
  const install = { cluster, account, binDir: findBinaries(search) };
  // The log covers one start, so it cannot grow across them.
  writeFileSync(cluster.logFile, '', { mode: 0o600 });
  if (!major) await initialise(install);
  else if (!readPassword(cluster)) await resetPassword(install);

  const settings = [
    `port=${await freePort()}`,
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'max_connections=200',
    'log_checkpoints=off',
  ].flatMap((setting) => ['-c', setting]);
  const child = await runOn(install, 'postgres', cluster.dataDir, (folder) => ['-D', folder, ...settings]);
  child.unref();
  const postmaster = await settledPostmaster(cluster, () => child.exitCode === null && child.signalCode === null);
  if (!postmaster) throw startFailure(cluster);
  return postmaster;
}
