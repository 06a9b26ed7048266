import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Duplex, PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { joinStreams } from './join.ts';
import { breakOff, noticeResets } from './resets.ts';

/** One end of a TCP connection, and all that the other end gets as a joined stream passes it on. */
async function joined() {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const near = noticeResets(connect({ port: server.address().port, host: '127.0.0.1', allowHalfOpen: true }));
  const [[far]] = await Promise.all([once(server, 'connection'), once(near, 'connect')]);
  onTestFinished(() => near.destroy());
  const [incoming, outgoing] = [new PassThrough(), new PassThrough()];
  joinStreams(Duplex.from({ readable: outgoing, writable: incoming }), near);
  return { far, received: text(incoming) };
}

test('a close is passed on as the end', async () => {
  const { far, received } = await joined();
  far.end('whole');
  expect(await received).toBe('whole');
});

test('a reset is passed on as a failure, even right behind the last bytes', async () => {
  const { far, received } = await joined();
  far.write('half');
  breakOff(far);
  await expect(received).rejects.toThrow();
});

test('a socket that is broken off with its end still queued does not pass for whole', async () => {
  const { far, received } = await joined();
  breakOff(far.end(Buffer.alloc(64 * 2 ** 20)));
  await expect(received.then(({ length }) => length)).rejects.toThrow();
});
