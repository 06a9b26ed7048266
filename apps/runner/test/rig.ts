import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { BASH } from '../../../tests/support/platform.ts';
import { addRepo, type RunningRunner, startRunner, stopSessions } from '../src/index.ts';
import { savePairing } from '../src/state/pairing.ts';
import { LinkServer } from './link-server.ts';

const PACKAGE = fileURLToPath(new URL('..', import.meta.url));

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** A real daemon with real hosts, freshly built, linked to the server's end of the protocol. */
export async function startRig(extraEnv: Record<string, string> = {}, folder?: string) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'farhand-runner-')));
  const [home, runtimeDir, cwd] = [join(root, "it's home"), join(root, 'dist'), folder ?? join(root, 'repo')];
  mkdirSync(cwd, { recursive: true });
  execFileSync(join(PACKAGE, '../../node_modules/.bin/tsdown'), ['--out-dir', runtimeDir], { cwd: PACKAGE });
  const env = { HOME: root, PATH: '/usr/bin:/bin', SHELL: BASH, ...extraEnv };
  const server = await LinkServer.start();
  savePairing(home, { url: `${server.url}/`, runnerId: randomUUID(), secret: 's', token: 't', name: 'laptop' });
  addRepo(home, { path: cwd }, env);
  const options = { home, runtimeDir, version: '0.0.0', env, log: pino({ level: 'warn' }) };
  let runner: RunningRunner = await startRunner(options);
  await runner.online;

  return {
    root,
    home,
    cwd,
    server,
    options,
    runner: () => runner,
    async restart(changes: Record<string, string> = {}) {
      await runner.stop();
      runner = await startRunner({ ...options, env: { ...env, ...changes } });
      await runner.online;
    },
    async launch(params: { engine?: string; conversationId?: string; brief?: string } = {}) {
      const sessionId = randomUUID();
      await server.ask('session.launch', { sessionId, repoPath: cwd, engine: 'shell', ...params });
      return sessionId;
    },
    async send(
      sessionId: string,
      text: string,
      messageId: string = randomUUID(),
      origin: 'person' | 'tool' = 'person',
    ) {
      const { hold } = await server.ask('message.deliver', { sessionId, messageId, text, now: false, origin });
      return { messageId, hold };
    },
    read: async (sessionId: string) => (await server.ask('session.screen', { sessionId, waitMs: 5000 })).text,
    async close() {
      await runner.stop();
      await stopSessions(home);
      await server.close();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
