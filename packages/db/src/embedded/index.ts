import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import postgres from 'postgres';
import { systemBinDirs } from './binaries.ts';
import { type Cluster, clusterIn, clusterMajor, SUPERUSER } from './cluster.ts';
import { launch } from './launch.ts';
import { readPassword } from './password.ts';
import { settledPostmaster, stopPostmaster } from './postmaster.ts';

export { freePort } from './ports.ts';

/** An advisory lock that every process using the cluster shares, and that a killed one gives up by itself. */
const IN_USE_LOCK = 4780_0001;

export type EmbeddedPostgres = {
  /** Logs in as the cluster's superuser. */
  url: string;
  /** Shuts Postgres down, unless another process that started or adopted it still runs. */
  stop(): Promise<void>;
};

function passwordRemedy({ dataDir }: Cluster): string {
  return `Stop Farhand, and any Postgres that ${dataDir}/postmaster.pid names. The next start sets a new password.`;
}

function clusterUrl(cluster: Cluster, port: number): string {
  const password = readPassword(cluster);
  if (!password) throw new Failure('unavailable', `${cluster.passwordFile} is damaged. ${passwordRemedy(cluster)}`);
  return `postgres://${SUPERUSER}:${password}@127.0.0.1:${port}/postgres?sslmode=disable`;
}

/** What is damaged among Farhand's own files for the database in `dir`. */
export function damagedPostgresFiles(dir: string): { path: string; remedy: string }[] {
  const cluster = clusterIn(resolve(dir));
  const isDamaged = clusterMajor(cluster) !== undefined && !readPassword(cluster);
  return isDamaged ? [{ path: cluster.passwordFile, remedy: passwordRemedy(cluster) }] : [];
}

/**
 * Runs a private Postgres in `dir`, or adopts the one that a killed process left running there.
 * `systemDirs` is where to look for the machine's own binaries for a new cluster.
 */
export async function startEmbeddedPostgres(dir: string, systemDirs = systemBinDirs()): Promise<EmbeddedPostgres> {
  const cluster = clusterIn(resolve(dir));
  mkdirSync(cluster.dir, { recursive: true, mode: 0o700 });
  const { pid, port } = (await settledPostmaster(cluster)) ?? (await launch(cluster, systemDirs));
  const url = clusterUrl(cluster, port);
  const sql = postgres(url, { max: 1, max_lifetime: null, idle_timeout: 0 });
  await sql`select pg_advisory_lock_shared(${IN_USE_LOCK})`;

  async function isLastUser(): Promise<boolean> {
    if ((await settledPostmaster(cluster))?.pid !== pid) return false;
    const [lock] = await sql`select pg_try_advisory_lock(${IN_USE_LOCK}) as alone`;
    return lock?.alone;
  }

  return {
    url,
    async stop(): Promise<void> {
      if (await isLastUser().finally(() => sql.end())) await stopPostmaster(cluster, pid);
    },
  };
}

/** The URL of the Postgres in `dir`, if it is running. */
export async function findEmbeddedPostgres(dir: string): Promise<string | undefined> {
  const cluster = clusterIn(resolve(dir));
  const postmaster = await settledPostmaster(cluster);
  return postmaster && clusterUrl(cluster, postmaster.port);
}
