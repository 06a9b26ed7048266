import { setImmediate as settle } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Upload } from './upload.ts';

const events = (count: number, text = '') =>
  Array.from({ length: count }, (_, key) => ({ key: `${key}`, at: '', type: 'assistant.message', data: { text } }));

function start() {
  const requests = [];
  const request = (_, params) => new Promise((resolve, reject) => requests.push({ ...params, resolve, reject }));
  return { requests, upload: new Upload({ request }, 'session', { offset: 0 }) };
}

it('keeps one batch ahead, and moves the cursors only with the last', async () => {
  const { requests, upload } = start();
  const sending = upload.send(events(2001), { offset: 9 });
  await settle();
  expect(requests.map(({ follows }) => follows)).toEqual([undefined, requests[0].batchId]);
  for (const request of [...requests]) request.resolve();
  await sending;
  expect(requests.map(({ events, cursors }) => [events.length, cursors.offset])).toEqual([
    [1000, 0],
    [1000, 0],
    [1, 9],
  ]);
  expect([upload.sent, upload.stored]).toEqual([{ offset: 9 }, { offset: 0 }]);
  requests[2].resolve();
  await upload.flush();
  expect(upload.stored).toEqual({ offset: 9 });
});

it('keeps a batch well within a frame, however its text is escaped', async () => {
  const { requests, upload } = start();
  void upload.send(events(1000, '\u0001'.repeat(2000)), { offset: 1 });
  expect(JSON.stringify(requests[0].events).length).toBeLessThan(1536 * 1024);
});

it('goes back to what is stored after a failure, and follows nothing then', async () => {
  const { requests, upload } = start();
  await upload.send(events(1), { offset: 1 });
  requests[0].resolve();
  await upload.send(events(1), { offset: 2 });
  const sending = upload.send(events(1), { offset: 3 });
  requests[1].reject(new Error('first'));
  requests[2].reject(new Error('second'));
  await expect(sending).rejects.toThrow('first');
  expect(upload.sent).toEqual({ offset: 1 });
  await upload.send(events(1), { offset: 2 });
  expect(requests[3].follows).toBeUndefined();
});
