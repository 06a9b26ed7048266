import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_MESSAGE_BYTES, type Session } from '@farhand/protocol';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { cliJson, expectFailure } from '../support/cli.ts';
import { story } from '../support/story.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { isRunning } from '../support/wait.ts';

let tenant: Tenant;
beforeAll(async () => {
  tenant = await startTenant();
});
afterAll(() => tenant?.close());

const json = (...args) => cliJson(args, { env: tenant.machine.env });
const output = async (...args) => (await tenant.cli(args)).stdout;
const pairing = () => readFileSync(join(tenant.machine.home, 'runner/pairing.json'), 'utf8');

describe('pairing', () => {
  it('keeps the runner when the same person signs in again, however the address and token are pasted', async () => {
    const input = ` ${tenant.org.token}\r\n`;
    const { stdout } = await tenant.cli(['login', ` ${tenant.url}/ `, '--token', '-'], { input });
    expect(stdout).toMatch(/still paired as machine1/);
    expect(await tenant.api.list('GET /v1/runners')).toMatchObject([{ id: tenant.machine.runnerId }]);
  });

  it('survives a wrong token, another org’s token, a second runner, and `up`', async () => {
    const before = pairing();
    const login = (token) => tenant.cli(['login', tenant.url, '--token', token]);
    expectFailure(await login('wrong'), /does not accept this token.*farhand login/);
    expectFailure(await login((await tenant.addOrg()).token), /runner is running.*farhand runner stop/);
    expectFailure(await tenant.cli(['runner']), /already/);
    expectFailure(await tenant.cli(['up'], { env: { FARHAND_PORT: '0' } }), /is paired with http.*FARHAND_HOME/);
    expect(pairing()).toBe(before);
  });

  it('prints a sign-in link with a QR code', async () => {
    expect(await output('link')).toMatch(/█.*\/sign-in#code=.*works once/s);
  });
});

it('adds, lists and removes a repo, and the server follows', async () => {
  const path = join(tenant.machine.env.HOME, 'my notes');
  mkdirSync(path);
  const names = async () => (await tenant.api.list('GET /v1/repos')).map(({ name }) => name).sort();

  expect(await json('repo', 'add', '~/my notes/', '--name', 'notes')).toMatchObject({ path, engine: 'shell' });
  expect(await output('repo', 'ls')).toMatch(/^notes +shell +.*my notes$/m);
  await expect.poll(names).toEqual(['demo', 'notes']);
  await tenant.cli(['repo', 'remove', 'NOTES']);
  await expect.poll(names).toEqual(['demo']);
});

describe('sessions', () => {
  let session: Session;
  const short = () => session.id.slice(0, 8);

  story('are sent to, read and stopped', (step) => {
    step('refuses to wait for a shell, and opens none to find that out', async () => {
      for (const command of ['send demo --wait touch waited', 'start --repo demo --wait touch waited'])
        expectFailure(await tenant.cli(command.split(' ')), /shell has no turns to wait for, so nothing was sent/);
      expect(await tenant.api.list('GET /v1/sessions')).toEqual([]);
    });

    step('sends to a repo, with the notice apart from the result', async () => {
      const sent = await tenant.cli(['send', 'Demo', 'echo', 'sum=$((20+22))']);
      expect(sent).toMatchObject({ code: 0, stderr: expect.stringMatching(/opened/i) });
      await expect.poll(() => output('read', 'demo')).toContain('sum=42');
      [session] = (await json('ls')).items;
      expect(await output('ls')).toMatch(new RegExp(`^${short()} +demo@machine1 +shell`, 'm'));
    });

    step('sends standard input to a session by its short id, up to the limit', async () => {
      const send = (input) => tenant.cli(['send', short(), '-'], { input });
      expect((await send('echo é$((1+1))\n')).stdout).toMatch(/is delivered/);
      await expect.poll(() => output('read', short())).toContain('é2');
      expectFailure(await send('x'.repeat(MAX_MESSAGE_BYTES + 1)), /limit of 256 KiB/);
    });

    step('interrupts a command, and sends nothing to a shell that cannot be waited for', async () => {
      for (const target of ['demo', short()])
        expectFailure(await tenant.cli(['send', '--wait', target, 'echo waited']), /no turns to wait for/);
      await tenant.cli(['send', short(), 'echo nap$((0)); sleep 600']);
      await expect.poll(() => output('read', short())).toContain('nap0');
      expect(await output('interrupt', 'main')).toMatch(/^Asked \w+ to interrupt/);
      await expect.poll(() => output('read', short())).toContain('^C');
      expect(await output('logs', short())).not.toContain('waited');
    });

    step('never shows an old screen as live', async () => {
      await tenant.stopRunner();
      await tenant.machine.waitUntil('offline');
      const byRepo = await tenant.cli(['read', 'demo']);
      expectFailure(byRepo, /offline/);
      expect(byRepo.stdout).toContain('sum=42');
      expect((await tenant.cli(['read', short()])).stderr).toMatch(/^Not live: this screen was saved at/);
      expect(await output('ls')).toContain('runner offline');
      await tenant.startRunner();
    });

    step('stops a repo’s session only when there is no doubt which', async () => {
      const second = await tenant.api.startSession(tenant.repo.id);
      expectFailure(await tenant.cli(['stop', 'demo']), /several sessions/);
      expect(await json('stop', second.id)).toMatchObject({ state: 'ended', endReason: 'stopped' });
      expect(isRunning(session.pid)).toBe(true);

      expect(await output('stop', 'demo')).toMatch(/has ended/);
      expect(isRunning(session.pid)).toBe(false);
      expect(await output('ls')).toMatch(/^No sessions/);
      expect((await json('ls', '--all')).items).toHaveLength(2);
    });
  });
});
