import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { WebSocket } from 'ws';
import { IS_LINUX } from '../support/platform.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { parentOf, until } from '../support/wait.ts';

const MIB = 1024 * 1024;
const FLOOD_BYTES = 16 * MIB;
const STALLED_READERS = 20;
/** Far under what the readers together are behind by, and far over what a collector leaves lying. */
const GROWTH_LIMIT_BYTES = 128 * MIB;

vi.setConfig({ testTimeout: 180_000 });

let stack: Stack;
beforeAll(async () => {
  stack = await startStack();
});
afterAll(() => stack?.close());

const peakBytes = (pid) => Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)[1]) * 1024;
const send = (id, text) => stack.api.post(`/v1/sessions/${id}/messages`, { id: randomUUID(), text });

async function stalledSocket(path, onMessage = () => {}) {
  const socket = new WebSocket(stack.url + path, { headers: { authorization: `Bearer ${stack.api.token}` } });
  // A frame that comes with the upgrade is given out before the socket can be paused.
  socket.on('message', onMessage);
  await once(socket, 'open');
  socket.pause();
  return socket;
}

it('runs a flood to its end, and another session, past viewers that read nothing', async ({ skip }) => {
  skip(!IS_LINUX, 'memory is read from /proc');
  const [loud, quiet] = [await stack.api.startSession(stack.repo.id), await stack.api.startSession(stack.repo.id)];
  const path = `/v1/sessions/${loud.id}/terminal`;
  const stalled = await Promise.all(Array.from({ length: STALLED_READERS }, () => stalledSocket(path)));
  const slow = await stack.api.terminal(loud.id);
  slow.setAcking(false);
  const neighbour = await stack.api.terminal(quiet.id);
  const pids = [stack.server.child.pid, stack.machine.runner.child.pid, parentOf(loud.pid)];
  const before = pids.map(peakBytes);

  await send(loud.id, `yes ${'x'.repeat(100)} | head -c ${FLOOD_BYTES}; echo; echo flood $((1 + 1)); touch over`);
  await until('the flood to end', () => existsSync(join(loud.cwd, 'over')));
  neighbour.type('echo neighbour $((2 + 2))\r');
  await until('the other session to answer', () => neighbour.screen().includes('neighbour 4'));
  for (const [index, pid] of pids.entries()) expect(peakBytes(pid) - before[index]).toBeLessThan(GROWTH_LIMIT_BYTES);

  expect(slow.drawnBytes()).toBeLessThan(MIB);
  slow.setAcking(true);
  await until('the slow viewer to catch up', () => slow.screen().includes('flood 2'));
  for (const socket of [...stalled, slow.socket, neighbour.socket]) socket.terminate();
});

it('delivers past a follower that reads nothing, which later gets every event', async () => {
  const { id } = await stack.api.startSession(stack.repo.id);
  await send(id, 'stty -echo -icanon; cat > /dev/null');
  const seen = [];
  const follower = await stalledSocket(`/v1/sessions/${id}/events/socket`, (frame) => {
    for (const { seq, at } of JSON.parse(frame).items ?? []) seen.push({ seq, at });
  });

  // Each is on the timeline twice, and together they are more than the sockets between can hold.
  const text = `${'y'.repeat(999)}\n`.repeat(200);
  for (let count = 0; count < 40; count++)
    await until('room in the queue', async () => (await send(id, text)).status === 200);
  await until(
    'every delivery',
    async () => (await stack.api.list('GET /v1/sessions/{id}/messages', { id })).length === 0,
  );
  const [{ head }] = await stack.sql`select head from timelines where id = ${id}`;
  // A server that the follower holds back has not read the last event yet, and so sends it as it is now.
  const changedAt = '2001-01-01T00:00:00.000Z';
  await stack.sql`update events set at = ${changedAt} where timeline_id = ${id} and seq = ${head}`;

  follower.resume();
  await until('the follower to catch up', () => seen.length >= head);
  expect(seen[head - 1].at).toBe(changedAt);
  expect(seen.map(({ seq }) => seq)).toEqual(Array.from({ length: head }, (_, index) => index + 1));
  follower.terminate();
});
