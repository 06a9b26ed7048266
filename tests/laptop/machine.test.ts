import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { CliProcess, expectFailure } from '../support/cli.ts';
import { Machine } from '../support/machine.ts';
import { story } from '../support/story.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { standIn } from './support/stand-in.ts';

let tenant: Tenant;
beforeAll(async () => {
  tenant = await startTenant();
});
afterAll(() => tenant?.close());

story('a machine gains an agent, is healthy, and then breaks', (step) => {
  step('finds an agent under nvm from a bare PATH, and runs it with the node beside it', async () => {
    const bin = join(tenant.machine.env.HOME, '.nvm/versions/node/v22.1.0/bin');
    standIn(bin, 'nvm-node', 'echo "agent 1.2 under nvm"; [ "$2" = --version ] || exec cat');
    writeFileSync(join(bin, 'codex'), '#!/usr/bin/env nvm-node\n', { mode: 0o755 });
    const { id } = await tenant.api.startSession(tenant.repo.id, { engine: 'codex' });
    expect((await tenant.api.call('GET /v1/sessions/{id}/screen', { id })).text).toContain('agent 1.2 under nvm');
    const { error } = (await tenant.api.post('/v1/sessions', { repoId: tenant.repo.id, engine: 'gemini' })).body;
    expect(error.message).toContain(bin);
  });

  step('will not sign out from under that session', async () => {
    expectFailure(await tenant.cli(['logout']), /cut 1 session off.*stop-sessions/);
  });

  step('passes a healthy machine, without disturbing its runner', async () => {
    const said = tenant.machine.runner.stdout;
    const { code, stdout } = await tenant.cli(['doctor']);
    const checks = [
      'files',
      'node',
      'terminal',
      'hooks',
      'codex',
      'shell',
      'repos',
      'sleep',
      'proxy',
      'http',
      'websocket',
      'clock',
      'version',
      'chat',
      'runner',
    ];
    expect(stdout.match(/^\S+ \w+/gm)).toEqual(checks.map((check) => `✓ ${check}`));
    expect(code).toBe(0);
    expect(tenant.machine.runner.stdout).toBe(said);
    expect(readdirSync(tenant.machine.home).sort()).toEqual(['logs', 'runner']);
  });

  step('names the fix for a wrong clock, a broken agent, hooks that are off and a missing folder', async () => {
    const { HOME } = tenant.machine.env;
    standIn(join(HOME, '.local/bin'), 'claude', 'echo "bad install" >&2; exit 1');
    mkdirSync(join(HOME, '.claude'));
    writeFileSync(join(HOME, '.claude/settings.json'), '{"disableAllHooks": true}');
    rmSync((await tenant.addRepo({ name: 'gone' })).path, { recursive: true });
    const ahead = '--import=data:text/javascript,{const{now}=Date;Date.now=()=>now()+6e5}';
    const result = await tenant.cli(['doctor'], { env: { NODE_OPTIONS: ahead } });
    expectFailure(result, /Failed: claude, repos, clock\./);
    expect(result.stdout).toMatch(/! hooks .*settings\.json turns.*\n +Fix: Remove/);
    expect(result.stdout).toMatch(/✗ claude .*bad install\n +Fix: .*npm install/);
    expect(result.stdout).toMatch(/✗ clock +It is 6\d\d s ahead.*\n +Fix: Turn on automatic time/);
  });
});

async function startLogin(machine) {
  const login = new CliProcess(['login', tenant.url, '--name', 'second'], { env: machine.env });
  onTestFinished(async () => void (await login.stop()));
  await expect.poll(() => login.stderr).toMatch(/Open http.*enter the code.*Waiting/s);
  const userCode = login.stderr.match(/the code (\S+)\./)[1];
  return async (approve) => {
    expect((await tenant.api.post('/v1/device-logins/confirm', { userCode, approve })).status).toBeLessThan(300);
    return login.exited;
  };
}

it('signs in once its code is confirmed, keeps the secrets private, and signs out', async () => {
  const machine = new Machine(join(tenant.dir, 'second'), tenant.api);
  const pairing = join(machine.home, 'runner/pairing.json');
  const [deny, approve] = await Promise.all([startLogin(machine), startLogin(machine)]);
  expect(await deny(false)).toMatchObject({ code: 1, stderr: expect.stringMatching(/denied, or has expired/) });
  expect(existsSync(pairing)).toBe(false);
  expect((await machine.cli(['doctor'])).stdout).toMatch(/version +Farhand \S+ \(\w{7}\)/);
  expect(await approve(true)).toMatchObject({ code: 0, stdout: expect.stringMatching(/now paired as second/) });
  expect(statSync(pairing).mode & 0o777).toBe(0o600);

  const headers = { authorization: `Bearer ${readPairing(machine.home).token}` };
  expect(await machine.cli(['logout'])).toMatchObject({ code: 0, stderr: '' });
  expect(existsSync(pairing)).toBe(false);
  expect((await tenant.api.fetch('/v1/me', { headers })).status).toBe(401);
  expect(await tenant.api.list('GET /v1/runners')).toContainEqual(
    expect.objectContaining({ name: 'second', connectivity: 'revoked' }),
  );
});

it('leaves a token that it was given working when it signs out', async () => {
  const machine = new Machine(join(tenant.dir, 'third'), tenant.api);
  const { token } = await tenant.api.call('POST /v1/tokens', { body: { name: 'shared' } });
  expect((await machine.cli(['login', tenant.url, '--token', token])).code).toBe(0);
  expect((await machine.cli(['logout'])).stdout).toContain('works until you revoke it');
  expect((await tenant.api.fetch('/v1/me', { headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
});

it('refuses plain HTTP to another machine before it dials', async () => {
  // Were the refusal to fail, the request would go to this server and no further.
  const env = { HTTP_PROXY: tenant.url };
  expectFailure(await tenant.cli(['login', 'http://farhand.invalid'], { env }), /plain HTTP.*--allow-http/);
});
