import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '@farhand/db/embedded';
import type { Session } from '@farhand/protocol';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { story } from '../support/story.ts';
import { SIGN_IN_LINK, UpHome } from '../support/up.ts';
import { isRunning } from '../support/wait.ts';

describe('farhand up', () => {
  // These belong to some other app, and would fail the start if they were used.
  const env = { DATABASE_URL: 'postgres://other@127.0.0.1:1/other', REDIS_URL: 'redis://127.0.0.1:1' };
  const scratch = new UpHome({ env });
  const postgresPid = () =>
    Number.parseInt(readFileSync(join(scratch.home, 'server/postgres/data/postmaster.pid')), 10);
  const daemonRunning = async () =>
    JSON.parse((await scratch.cli(['runner', 'status', '--json'])).stdout).daemonRunning;
  const read = () => up.api.tool('read_terminal', { repo: 'project' });
  let up: Awaited<ReturnType<UpHome['up']>>;
  let session: Session;

  async function expectSessionBack() {
    expect(await read()).toMatchObject({ ok: true, live: true, sessionId: session.id, notices: [] });
    expect((await up.api.call('GET /v1/sessions/{id}', { id: session.id })).pid).toBe(session.pid);
    expect(await up.api.list('GET /v1/runners')).toMatchObject([{ id: session.runnerId, connectivity: 'online' }]);
  }

  beforeAll(async () => {
    up = await scratch.up();
    session = await up.api.startSession((await up.api.list('GET /v1/repos'))[0].id, { engine: 'shell' });
  });
  afterAll(() => scratch.close());

  story('from its first start to its last', (step) => {
    step('offers the current folder, and prints a link that signs in once and no log lines', async () => {
      expect(session.cwd).toBe(scratch.project);
      const signIn = () =>
        up.api.fetch('/v1/sign-in', {
          method: 'POST',
          headers: { 'content-type': 'application/json', origin: up.api.url },
          body: JSON.stringify({ code: up.link.split('#code=')[1] }),
        });
      expect((await signIn()).ok).toBe(true);
      expect((await signIn()).status).toBe(401);
      expect(up.process.stdout + up.process.stderr).not.toContain('"level"');
      expect(await (await fetch(up.link)).text()).toMatch(/<!doctype html>/i);
    });

    step('keeps its secrets private', () => {
      for (const file of ['server/secret', 'server/up.json', 'server/postgres/password']) {
        expect(statSync(join(scratch.home, file)).mode & 0o777).toBe(0o600);
      }
    });

    step('adds the folder and prints a new link when it is run again', async () => {
      mkdirSync(join(scratch.dir, 'second'));
      const again = await scratch.cli(['up', '../second/']);
      expect(again).toMatchObject({ code: 0, stdout: expect.stringMatching(SIGN_IN_LINK) });
      expect(again.stdout).not.toContain(up.link);
      expect((await up.api.list('GET /v1/repos')).map(({ name }) => name).sort()).toEqual(['project', 'second']);
    });

    step('lets admin commands find its database', async () => {
      const { stdout } = await scratch.cli(['admin', 'create-org', 'Other', '--owner', 'other@example.com']);
      expect(stdout).toMatch(/Created Other.*sign-in page/s);
    });

    step('keeps serving while the runner is stopped, until `farhand runner` brings it back', async () => {
      await read();
      expect((await scratch.cli(['runner', 'stop'])).stdout).toMatch(/1 session is still running.*still serving/s);
      await up.process.waitFor(/The runner has stopped.*farhand runner/);
      await expect.poll(read).toMatchObject({ ok: false, code: 'runner_offline', live: false });

      const runner = scratch.spawn(['runner']);
      await runner.waitFor(/^Online/m);
      await expectSessionBack();
    });

    step('moves to another port, taking over from a runner that dials the old one', async () => {
      await up.process.stop();
      up = await scratch.up({ FARHAND_PORT: String(await freePort()) });
      await expectSessionBack();
    });

    step('stops all but the sessions on Ctrl-C, counts them, and has them back', async () => {
      const postgres = postgresPid();
      const { code, stdout, stderr } = await up.process.ctrlC();
      expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
      expect(stdout).toMatch(/Farhand has stopped\. 1 session is still running/);
      expect(readFileSync(join(scratch.home, 'logs/server.log'), 'utf8')).not.toMatch(/"level":[456]0/);
      expect(await daemonRunning()).toBe(false);
      await expect.poll(() => isRunning(postgres)).toBe(false);
      expect(isRunning(session.pid)).toBe(true);

      up = await scratch.up();
      await expectSessionBack();
    });

    step('takes its daemon with it when killed, and adopts the Postgres that was left', async () => {
      const postgres = postgresPid();
      await up.process.stop('SIGKILL');
      await expect.poll(daemonRunning).toBe(false);

      up = await scratch.up();
      expect(postgresPid()).toBe(postgres);
      await expectSessionBack();
      await up.process.ctrlC();
      await expect.poll(() => isRunning(postgres)).toBe(false);
    });

    step('ends sessions only when asked to', async () => {
      expect(isRunning(session.pid)).toBe(true);
      expect((await scratch.cli(['runner', 'stop-sessions'])).stdout).toBe('Stopped 1 session.\n');
      await expect.poll(() => isRunning(session.pid)).toBe(false);
    });
  });
});

it('under `npm start`, offers the folder that npm was run in, and keeps npm out of sessions', async () => {
  const scratch = new UpHome();
  onTestFinished(() => scratch.close());
  const INIT_CWD = join(scratch.dir, 'typed-here');
  mkdirSync(INIT_CWD);

  const { api } = await scratch.up({
    INIT_CWD,
    npm_package_name: 'farhand',
    npm_lifecycle_event: 'start',
    npm_config_prefix: '/from-npm',
    PATH: `/from-npm/node_modules/.bin:/from-npm/node-gyp-bin:${scratch.env.PATH}`,
  });
  expect(await api.list('GET /v1/repos')).toMatchObject([{ path: INIT_CWD }]);
  await api.tool('send_to_cli', { repo: 'typed-here', text: 'echo leaks=$(env | grep -c from-npm)' });
  await expect.poll(async () => (await api.tool('read_terminal', { repo: 'typed-here' })).text).toContain('leaks=0');
});
