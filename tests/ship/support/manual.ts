import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../support/cli.ts';
import { CHECKOUT, run } from './programs.ts';

/** Runs, word for word, the first shell block under a heading of the self-hosting page. */
export function followManual(heading: string, options: { cwd: string; env: Env }): Promise<string> {
  const sections = readFileSync(join(CHECKOUT, 'docs/self-hosting.md'), 'utf8').split(/^##+ /m);
  const script = sections.find((section) => section.startsWith(`${heading}\n`))?.match(/```sh\n(.*?)```/s)?.[1];
  if (!script) throw new Error(`docs/self-hosting.md has no shell block under "${heading}".`);
  return run(['/bin/sh', '-ec', script], options);
}

/** What Postgres's own programs need in order to log in as a URL does. */
export function postgresEnv(url: string): Env {
  const { hostname, port, username, password, pathname } = new URL(url);
  return { PGHOST: hostname, PGPORT: port, PGUSER: username, PGPASSWORD: password, PGDATABASE: pathname.slice(1) };
}
