import { once } from 'node:events';
import { decodeFrame, encodeFrame, installLine, LINK_CLOSE } from '@farhand/protocol';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { ScriptedRunner } from '../support/scripted-runner.ts';
import { startTenant } from '../support/tenant.ts';

/** It has no `choices`, and no `interrupt` or `chat` in `supports`. */
const INVENTORY_OF_VERSION_2 = {
  repos: [{ path: '/scripted', name: 'scripted', engine: 'claude' }],
  engines: [
    {
      name: 'claude',
      label: 'Claude Code',
      agent: true,
      installed: true,
      supports: { timeline: true, activity: true, resume: true, fork: true, follow: true, pickUp: true },
    },
  ],
};

test('a runner of link version 2 is told to upgrade, and its sessions run on until it has', async () => {
  const tenant = await startTenant({ repos: [] });
  onTestFinished(() => tenant.close());
  const { api } = tenant;
  const credential = await api.call('POST /v1/runners', { body: { name: 'old' } });
  const runner = new ScriptedRunner({ ...credential, url: api.url });
  onTestFinished(() => runner.cut());
  await runner.connect();
  const { id } = await api.startSession((await api.list('GET /v1/repos'))[0].id);
  const session = () => api.call('GET /v1/sessions/{id}', { id });
  runner.cut();

  const { token } = await api.call('POST /v1/link/token', { body: credential });
  const socket = new WebSocket(api.urlOf('GET /v1/link'), { headers: { authorization: `Bearer ${token}` } });
  const frames = [];
  socket.on('message', (frame) => frames.push(decodeFrame(frame.toString())));
  await once(socket, 'open');
  // It lists no session, so a server that took its word would end this one as lost.
  const params = { ...INVENTORY_OF_VERSION_2, linkVersion: 2, version: '0.2.0', sessions: [] };
  socket.send(encodeFrame({ type: 'request', id: 1, method: 'hello', params }));
  const [code] = await once(socket, 'close');

  expect(frames).toContainEqual(expect.objectContaining({ type: 'error', id: 1, code: 'runner_outdated' }));
  expect(code).toBe(LINK_CLOSE.outdated);
  await expect
    .poll(() => api.list('GET /v1/runners'))
    .toContainEqual(expect.objectContaining({ id: credential.runnerId, connectivity: 'outdated' }));
  // It names no build, so it has no `farhand upgrade`.
  expect(await api.list('GET /v1/runners')).toContainEqual(
    expect.objectContaining({ upgrade: installLine(api.url), remedy: expect.stringContaining(installLine(api.url)) }),
  );
  expect(await session()).toMatchObject({ state: 'live', connectivity: 'outdated' });
  await runner.connect();
  expect(await session()).toMatchObject({ state: 'live', connectivity: 'online' });
});
