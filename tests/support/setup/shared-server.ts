import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import postgres from 'postgres';
import type { TestProject } from 'vitest/node';
import { NO_CHAT_APPS, NO_SWEEP } from '../cli.ts';
import { until } from '../wait.ts';

declare module 'vitest' {
  interface ProvidedContext {
    sharedServer: { url: string; databaseUrl: string; logFile: string };
  }
}

/** A server is slow to start and to warm up, so the files that only use one share it, each with an org of its own. */
export default async function provideServer(project: TestProject): Promise<() => Promise<void>> {
  const { postgresUrl } = project.getProvidedContext();
  const sql = postgres(postgresUrl, { max: 1 });
  const name = `farhand_test_${randomBytes(6).toString('hex')}`;
  await sql`create database ${sql(name)}`;
  const databaseUrl = Object.assign(new URL(postgresUrl), { pathname: name }).href;

  const dir = mkdtempSync(join(tmpdir(), 'farhand-test-server-'));
  const logFile = join(dir, 'server.log');
  const log = openSync(logFile, 'a');
  const server = spawn(process.execPath, ['bin/farhand.js', 'server'], {
    env: { HOME: dir, FARHAND_HOME: dir, DATABASE_URL: databaseUrl, FARHAND_PORT: '0', ...NO_SWEEP, ...NO_CHAT_APPS },
    stdio: ['ignore', log, log],
  });
  const exited = once(server, 'exit');
  const [line] = await until('the shared server to start', () => {
    const text = readFileSync(logFile, 'utf8');
    if (server.exitCode !== null) throw new Error(`The shared server did not start:\n${text}`);
    return text.match(/^.*Farhand is serving.*\n/m);
  });
  project.provide('sharedServer', { url: JSON.parse(line).localUrl, databaseUrl, logFile });

  return async () => {
    server.kill('SIGKILL');
    await exited;
    await sql`drop database ${sql(name)} with (force)`.finally(() => sql.end());
    rmSync(dir, { recursive: true });
  };
}
