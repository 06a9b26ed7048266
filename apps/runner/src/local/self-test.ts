import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FALLBACK_ENGINE } from '../engines/catalog.ts';
import { engineEnvironment } from '../engines/environment.ts';
import { History } from '../sessions/history.ts';
import { prepareLaunch, startHost } from '../sessions/launch.ts';
import { statePath } from '../state/layout.ts';
import { runtimeFor } from '../state/runtime.ts';
import { addRepo } from '../workspaces/repos.ts';

const DEADLINE_MS = 20_000;
const SCRIPT = 'echo {} | "$0" SelfTest; test -t 0 && test -t 1';

/** Each is what went wrong, if anything did. */
type SelfTest = { terminal?: string; hook?: string };

/** Runs a real host, PTY and hook, in a home of their own on the same disk, which no daemon sees. */
export async function selfTest(home: string, runtimeDir: string): Promise<SelfTest> {
  const scratch = mkdtempSync(join(home, 'self-test-'));
  try {
    const env = { ...engineEnvironment(process.env), SHELL: '/bin/sh' };
    const machine = { home: scratch, env, runtime: runtimeFor(scratch, runtimeDir) };
    machine.runtime.install();
    const repoPath = addRepo(scratch, { path: scratch }, env).path;
    const { node, record, spec } = prepareLaunch(
      machine,
      { sessionId: randomUUID(), repoPath, engine: FALLBACK_ENGINE.name },
      { inUse: false },
    );
    const args = ['-c', SCRIPT, statePath(scratch, 'hook')];
    let fault: Error | undefined;
    const host = startHost({ node, record, spec: { ...spec, args } }, (error) => (fault = error));
    const deadline = setTimeout(() => host.kill('SIGKILL'), DEADLINE_MS);
    await once(host, 'close').finally(() => clearTimeout(deadline));

    const { exit, hooks } = new History(spec.files).settle(record, true);
    const said = fault?.message ?? exit?.detail;
    if (exit?.exitCode !== 0) return { terminal: said || 'the shell had no terminal', hook: 'it needs a terminal' };
    return hooks.has('SelfTest') ? {} : { hook: said || 'its call never reached the session' };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
