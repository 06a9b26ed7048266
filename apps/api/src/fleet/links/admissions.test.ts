import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import { countAcceptStreak } from '../../http/accept-queue.ts';
import { Admissions } from './admissions.ts';

it('gives each runner a later time while many wait, up to a minute, and none once they are in', async () => {
  vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => void vi.restoreAllMocks());
  const admissions = new Admissions(() => 0);
  expect(admissions.defer()).toBeUndefined();
  const database = new EventTarget();
  const answered = once(database, 'answer');
  const steps = Array.from({ length: 300 }, () => admissions.run(() => answered));
  const waits = Array.from({ length: 40_000 }, () => admissions.defer());
  expect([waits[0], waits[9999], waits.at(-1)]).toEqual([1, 40, 60]);
  database.dispatchEvent(new Event('answer'));
  await Promise.all(steps);
  expect(admissions.defer()).toBeUndefined();
});

it('defers runners while connections pile up in the kernel, and not after', async () => {
  const server = createServer();
  const streak = countAcceptStreak(server);
  // Ten connections stand for thousands.
  const admissions = new Admissions(() => streak() * 20);
  const waits = [];
  server.on('connection', (socket) => waits.push(admissions.defer()) && socket.end());
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const dial = () => once(connect(server.address().port, '127.0.0.1').resume(), 'close');

  await Promise.all(Array.from({ length: 30 }, dial));
  expect(waits.splice(0)).toContain(1);
  await expect.poll(streak).toBe(0);
  await dial();
  expect(waits).toEqual([undefined]);
});
