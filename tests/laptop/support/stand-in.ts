import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'vitest';

/** A program that records each call and then runs `script`. Returns a reader of the calls. */
export function standIn(folder: string, name: string, script = ''): () => string[] {
  const calls = join(folder, `${name}.calls`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\necho "$*" >> '${calls}'\n${script}\n`, { mode: 0o755 });
  return () => (existsSync(calls) ? readFileSync(calls, 'utf8').trimEnd().split('\n') : []);
}

/** A suite that is reported as skipped, with the reason, where its program is missing. */
export function describeWith(program: string, name: string, suite: () => void): void {
  if (existsSync(program)) describe(name, suite);
  else it(name, (context) => context.skip(`${program} is not installed; .ci/run installs it`));
}
