import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type EmbeddedPostgres, startEmbeddedPostgres } from '@farhand/db/embedded';
import postgres from 'postgres';
import { scratchFolder } from '../../support/cli.ts';
import type { TestDatabase } from '../../support/database.ts';
import { isRunning, until } from '../../support/wait.ts';
import { FaultProxy } from './proxy.ts';

export type Cluster = TestDatabase & { proxy: FaultProxy; crash(): Promise<void>; start(): Promise<void> };

/** A Postgres that no other test uses. Each start takes a new port, so a proxy keeps its address the same. */
export async function startCluster(): Promise<Cluster> {
  const dir = scratchFolder();
  const portOf = ({ url }: EmbeddedPostgres) => Number(new URL(url).port);
  let running = await startEmbeddedPostgres(dir);
  const proxy = await FaultProxy.start(portOf(running));
  const url = Object.assign(new URL(running.url), { port: proxy.port }).href;
  const sql = postgres(url, { max: 2, onnotice: () => {} });

  return {
    url,
    sql,
    proxy,
    /** Every backend dies where it stands, and the next start replays the log. */
    async crash() {
      const pid = Number.parseInt(readFileSync(join(dir, 'data/postmaster.pid'), 'utf8'), 10);
      proxy.mode = 'refusing';
      process.kill(pid, 'SIGQUIT');
      await until('Postgres to die', () => !isRunning(pid));
      await running.stop();
    },
    async start() {
      running = await startEmbeddedPostgres(dir);
      proxy.targetPort = portOf(running);
      proxy.mode = 'open';
    },
    async drop() {
      await sql.end({ timeout: 0 });
      await proxy.close();
      await running.stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
