import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { STALLED_READER_MS } from '@farhand/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import { breakIfStalled } from './stalled.ts';

/** An answer with no stated length, which has begun. */
async function begin() {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => {
    vi.useRealTimers();
    server.close().closeAllConnections();
  });
  await once(server, 'listening');
  const request = get({ host: '127.0.0.1', port: server.address().port }).on('error', () => {});
  const [, response] = await once(server, 'request');
  breakIfStalled(response);
  response.write('first');
  return { response, answer: (await once(request, 'response'))[0] };
}

test('an answer that its client has stopped reading is broken, and does not end', async () => {
  const { response, answer } = await begin();
  response.write(Buffer.alloc(64 * 2 ** 20));
  vi.advanceTimersByTime(STALLED_READER_MS);
  expect(response.socket.destroyed).toBe(false);
  vi.advanceTimersByTime(STALLED_READER_MS);
  expect(response.socket.destroyed).toBe(true);
  await expect(buffer(answer)).rejects.toThrow();
});

test('one that only has nothing to say, like an event stream, is left open', async () => {
  const { response, answer } = await begin();
  vi.advanceTimersByTime(10 * STALLED_READER_MS);
  response.end(' last');
  expect(String(await buffer(answer))).toBe('first last');
});
