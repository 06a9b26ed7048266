import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { publicFetch } from '../../platform/public-fetch.ts';
import { post } from './post.ts';

const DELIVERY = { id: 'one', payload: { type: 'webhook.test', timestamp: new Date().toISOString(), data: {} } };

/** A listed receiver on loopback, and a resolver that gives its address for any name. */
async function receiver(handle) {
  const server = createServer(handle);
  const dialled = vi.fn();
  await once(server.on('connection', dialled).listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `hooks.test:${server.address().port}`;
  const resolve = vi.fn(async () => [{ address: '127.0.0.1', family: 4 }]);
  const send = (url = `http://${host}/`, deadlineMs = 60_000) =>
    post(publicFetch([`http://${host}`], resolve), { url, secret: 'whsec_c2VjcmV0' }, DELIVERY, deadlineMs);
  return { host, server, dialled, resolve, send };
}

test('a name that now leads to this machine is not dialled, and the note has the remedy and no path', async () => {
  const { host, dialled, send } = await receiver((_, response) => response.end());
  const { status, note } = await send(`https://${host}/private-path`);
  expect(note).toMatch(/is not a public address.*FARHAND_WEBHOOK_HOSTS/);
  expect([status, note.includes('private-path'), dialled.mock.calls]).toEqual([undefined, false, []]);
});

test('an answer with no end is hung up on after its status', async () => {
  let closed;
  const { send } = await receiver((_, response) => {
    closed = once(response, 'close');
    response.on('drain', () => response.write(Buffer.alloc(1 << 20))).write(Buffer.alloc(1 << 20));
  });
  expect(await send()).toMatchObject({ status: 200 });
  await closed;
});

test('the deadline ends a try that gets no answer, or no address', async () => {
  const { send, resolve } = await receiver(() => {});
  expect(await send(undefined, 100)).toEqual({ note: 'It did not answer in 0.1 s.' });
  resolve.mockReturnValue(new Promise(() => {}));
  expect(await send(undefined, 100)).toEqual({ note: 'It did not answer in 0.1 s.' });
});

test.each([
  ['HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n', 'failed with EPROTO'],
  ['HTTP/1.1 999 What\r\n\r\n', 'failed with RangeError'],
  ['SSH-2.0\r\n', 'failed with HPE_INVALID_CONSTANT'],
  ['', 'closed the connection'],
])('an answer of %j is a failure', async (bytes, cause) => {
  const { send } = await receiver((request) => request.resume().socket.end(bytes));
  expect(await send()).toEqual({ note: expect.stringContaining(cause) });
});

test('HTTPS to a plain port says so', async () => {
  const { host, resolve } = await receiver((_, response) => response.end());
  const url = `https://${host}`;
  const { note } = await post(publicFetch([url], resolve), { url, secret: 'whsec_c2VjcmV0' }, DELIVERY, 60_000);
  expect(note).toContain('does not speak HTTPS on that port');
});

test('a name and a password in the address are sent as Basic authorization', async () => {
  let authorization;
  const { host, send } = await receiver((request, response) => {
    ({ authorization } = request.headers);
    response.end();
  });
  expect(await send(`http://ann:p%40ss%@${host}/`)).toMatchObject({ status: 200 });
  expect(authorization).toBe(`Basic ${btoa('ann:p@ss%')}`);
});
