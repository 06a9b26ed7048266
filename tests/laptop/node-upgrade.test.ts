import { constants, copyFileSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { addAcpAgent } from '../support/acp.ts';
import { CliProcess } from '../support/cli.ts';
import { startTenant } from '../support/tenant.ts';

it('goes on when its Node is replaced, and says so when there is none', async () => {
  const tenant = await startTenant();
  onTestFinished(() => tenant.close());
  const { machine, api, repo, dir } = tenant;
  const versions = join(dir, 'nvm/versions/node');
  const first = join(versions, 'v20.19.0/bin/node');
  mkdirSync(dirname(first), { recursive: true });
  copyFileSync(process.execPath, first, constants.COPYFILE_FICLONE);
  await machine.stopRunner();
  // No Node is on this PATH.
  const PATH = join(dir, 'only-git');
  mkdirSync(PATH);
  symlinkSync('/usr/bin/git', join(PATH, 'git'));
  machine.runner = new CliProcess(['runner'], { env: { ...machine.env, PATH }, node: [first] });
  await machine.runner.waitFor(/^Online/m);
  await machine.waitUntil('online');
  const agent = await addAcpAgent(tenant);
  const running = await agent.start();
  const shell = await api.startSession(repo.id, { engine: 'shell' });
  const doctor = async () =>
    JSON.parse((await machine.cli(['doctor', '--json'])).stdout).items.find(({ check }) => check === 'node');
  async function hook(name) {
    const text = `echo {} | "$FARHAND_HOME/runner/hook" ${name}; echo "${name} gave $?"`;
    await api.tool('send_to_cli', { session: shell.id, text });
    await expect
      .poll(() => api.tool('read_terminal', { session: shell.id }).then(JSON.stringify))
      .toContain(`${name} gave 0`);
    return readFileSync(join(machine.home, 'runner/sessions', shell.id, 'journal.jsonl'), 'utf8').includes(
      `"name":"${name}"`,
    );
  }

  renameSync(join(versions, 'v20.19.0'), join(dir, 'removed'));
  await expect(api.startSession(repo.id, { engine: 'shell' })).rejects.toThrow(/Node.*has been removed.*Install one/);
  expect(await hook('Missed')).toBe(false);
  expect(await doctor()).toMatchObject({ state: 'fault', detail: expect.stringContaining('Node is gone') });
  await expect.poll(() => running.dataOf('notice')).toMatchObject([{ code: 'node_missing' }]);

  renameSync(join(dir, 'removed'), join(versions, 'v22.1.0'));
  expect(await hook('Heard')).toBe(true);
  expect(agent.heard('session/new')[0].mcpServers[0].command).toBe(join(machine.home, 'runner/node'));
  expect((await api.startSession(repo.id, { engine: 'shell' })).pid).toBeGreaterThan(0);
  expect(await doctor()).toMatchObject({ state: 'ok', detail: expect.stringContaining('v22.1.0/bin/node') });
});
