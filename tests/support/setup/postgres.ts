import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startEmbeddedPostgres } from '@farhand/db/embedded';
import type { TestProject } from 'vitest/node';
import { dockerRuns } from '../docker.ts';

declare module 'vitest' {
  interface ProvidedContext {
    postgresUrl: string;
  }
}

type Provided = { url: string; stop(): Promise<unknown> };

function given(): Provided | undefined {
  const url = process.env.FARHAND_TEST_DATABASE_URL;
  return url ? { url, stop: async () => {} } : undefined;
}

async function inDocker(): Promise<Provided | undefined> {
  if (!(await dockerRuns())) return undefined;
  const { PostgreSqlContainer } = await import('@testcontainers/postgresql');
  const container = await new PostgreSqlContainer('postgres:17-alpine').start();
  return { url: container.getConnectionUri(), stop: () => container.stop() };
}

async function embedded(): Promise<Provided> {
  const dir = mkdtempSync(join(tmpdir(), 'farhand-test-postgres-'));
  const { url, stop } = await startEmbeddedPostgres(dir);
  return { url, stop: () => stop().then(() => rmSync(dir, { recursive: true })) };
}

/** One server for a whole project; each file takes a database of its own from it. */
export default async function providePostgres(project: TestProject): Promise<() => Promise<unknown>> {
  const { url, stop } = given() ?? (await inDocker()) ?? (await embedded());
  project.provide('postgresUrl', url);
  return stop;
}
