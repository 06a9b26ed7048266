import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { FaultProxy } from '../faults/support/proxy.ts';
import { Machine } from '../support/machine.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { isRunning } from '../support/wait.ts';
import { DETACH, openWindow } from './support/pty.ts';

let tenant: Tenant;
let proxy: FaultProxy;
/** A second machine, which runs nothing and reaches the server through the proxy. */
let desk: Machine;

async function signIn(name, api) {
  const machine = new Machine(join(tenant.dir, name), api);
  await machine.pair(`http://127.0.0.1:${proxy.port}`, name);
  return machine;
}

beforeAll(async () => {
  tenant = await startTenant();
  proxy = await FaultProxy.start(Number(new URL(tenant.url).port));
  desk = await signIn('desk', tenant.api);
});
afterAll(async () => {
  await proxy?.close();
  await tenant?.close();
});

async function attach(session, { env } = desk, target = session.id) {
  const script = `before=$(stty -g); farhand attach ${target}; echo "code $?"; [ "$before" = "$(stty -g)" ]`;
  const window = openWindow(script, { cwd: '/', env });
  await window.shows(/[$#]$/m);
  return window;
}

it('types, follows the window, and comes back after a cut without the keys that were pressed meanwhile', async () => {
  const session = await tenant.api.startSession(tenant.repo.id);
  await tenant.api.call('PATCH /v1/sessions/{id}', { id: session.id, body: { name: 'far-away' } });
  const window = await attach(session, desk, 'far-away');
  // More than a viewer is sent before it must acknowledge.
  window.type('seq 100001 250000; echo size $(stty size)\r');
  await window.shows(/^size 30 100$/m);
  window.type('seq 1001 1060\r');
  await window.shows(/^1060$/m);
  const repeats = () => window.text().match(/^1005$/gm).length;
  window.type('until [ "$(stty size)" = \'20 90\' ]; do sleep .05; done; echo re$((0))sized\r');
  window.resize(90, 20);
  await window.shows(/^re0sized$/m);
  expect(repeats()).toBe(1);

  proxy.mode = 'refusing';
  proxy.cut();
  await window.shows(/server is not answering\. Reconnecting/);
  window.type('echo un$((0))seen\r');
  await tenant.api.tool('send_to_cli', { session: session.id, text: 'echo mean$((0))while' });
  proxy.mode = 'open';
  await window.shows(/^mean0while$/m);
  window.type('echo ba$((0))ck\r');
  await window.shows(/^ba0ck$/m);
  expect(window.text()).not.toMatch(/un0seen|Reconnecting/);

  proxy.mode = 'refusing';
  proxy.cut();
  await window.shows(/Reconnecting/);
  window.type(DETACH);
  await window.shows(/Detached.*\ncode 0\n\[exit 0\]/).finally(() => Object.assign(proxy, { mode: 'open' }));
  expect(isRunning(session.pid)).toBe(true);
});

const cliOf = (window) => Number(execFileSync('pgrep', ['-P', String(window.pid)], { encoding: 'utf8' }));

it.each([
  ['SIGTERM', (window) => process.kill(cliOf(window), 'SIGTERM'), 'Detached.*\ncode 0'],
  ["the program's exit", (window) => window.type('exit 7\r'), 'code 7'],
  [
    'a stop from elsewhere',
    (_window, { id }) => tenant.api.call('POST /v1/sessions/{id}/stop', { id }),
    'has ended \\(stopped\\).*\ncode \\d+',
  ],
  [
    'the end of a share',
    (_window, { id }, { userId }) => tenant.api.call('DELETE /v1/sessions/{id}/shares/{userId}', { id, userId }),
    'no longer shared with you.\ncode 1',
  ],
])('restores the terminal after %s', async (name, leave, last) => {
  const session = await tenant.api.startSession(tenant.repo.id);
  const mate = name.includes('share') && (await tenant.addMember('mate'));
  if (mate) await tenant.api.put(`/v1/sessions/${session.id}/shares/${mate.userId}`, { access: 'drive' });
  const window = await attach(session, mate ? await signIn('mate', mate.api) : desk);
  window.type("printf '\\e[?1049h\\e[?1002h'\r");
  const state = () => [window.terminal.buffer.active.type, window.terminal.modes.mouseTrackingMode];
  await expect.poll(state).toEqual(['alternate', 'drag']);
  await leave(window, session, mate);
  await window.shows(new RegExp(`${last}\\n\\[exit 0\\]`));
  expect(state()).toEqual(['normal', 'none']);
});
