import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Failure } from '../failure.ts';
import { STREAM_CREDIT_BYTES } from '../limits.ts';
import { decodeFrame, encodeFrame } from '../link-frames.ts';
import { Streams } from './streams.ts';

/** Two ends, whose frames are encoded and arrive in order on a later turn. A target is a key of `sources`. */
function connect(sources) {
  const line = { onTheWay: 0, errors: [] };
  const sendTo = (end) => (frame) => {
    const data = encodeFrame(frame);
    line.onTheWay++;
    setImmediate(() => {
      line[end].receive(decodeFrame(data));
      line.onTheWay--;
    });
  };
  const serve = { open: async (name) => sources[name](), onError: (error) => line.errors.push(error) };
  line.near = new Streams({ send: sendTo('far') });
  line.far = new Streams({ send: sendTo('near'), serve });
  line.quiet = async () => {
    for (let idle = 0; idle < 5; idle = line.onTheWay ? 0 : idle + 1) await turn();
  };
  return line;
}

function endless(pieceBytes) {
  const source = { made: 0 };
  source.bytes = new Readable({
    read() {
      source.made += pieceBytes;
      this.push(Buffer.alloc(pieceBytes));
    },
  });
  return source;
}

const hash = (bytes) => createHash('sha256').update(bytes).digest('hex');

test('streams that run at once each carry their bytes whole, in both directions, and then are gone', async () => {
  const noise = randomBytes(2 * STREAM_CREDIT_BYTES);
  const size = fc.oneof(fc.nat(20), fc.nat(70_000), fc.nat(noise.length - 100));
  const property = fc.asyncProperty(fc.array(fc.array(size, { maxLength: 5 }), { maxLength: 4 }), async (writes) => {
    const line = connect({ echo: () => ({ bytes: new PassThrough() }) });
    await Promise.all(
      writes.map(async (sizes, offset) => {
        const pieces = sizes.map((length) => noise.subarray(offset, offset + length));
        const { bytes } = await line.near.open('echo');
        for (const piece of pieces) bytes.write(piece);
        expect(hash(await buffer(bytes.end()))).toBe(hash(Buffer.concat(pieces)));
      }),
    );
    await line.quiet();
    expect([line.near.count, line.far.count]).toEqual([0, 0]);
  });
  await fc.assert(property, { seed: 17, numRuns: 25 });
});

test('a stream that nobody reads stops its source, and holds up no other', async () => {
  const flood = endless(64 * 1024);
  const file = randomBytes(3 * STREAM_CREDIT_BYTES);
  const line = connect({ flood: () => ({ bytes: flood.bytes }), file: () => ({ bytes: Readable.from([file]) }) });
  const stalled = await line.near.open('flood');
  expect(hash(await buffer((await line.near.open('file')).bytes.end()))).toBe(hash(file));
  await line.quiet();
  expect(flood.made).toBeLessThan(1.25 * STREAM_CREDIT_BYTES);

  stalled.bytes.destroy();
  await line.quiet();
  expect(flood.bytes.destroyed).toBe(true);
});

test("a refusal, a source's failure and a closed connection are errors, and never an end", async () => {
  const [failing, cut] = [new Readable({ read() {} }), new Readable({ read() {} })];
  const line = connect({
    refused: () => Promise.reject(new Failure('forbidden', 'Not that one.')),
    broken: () => Promise.reject(new Error('a secret path')),
    failing: () => ({ bytes: failing, size: 10 }),
    cut: () => ({ bytes: cut }),
  });
  await expect(line.near.open('refused')).rejects.toMatchObject({ code: 'forbidden', message: 'Not that one.' });
  await expect(line.near.open('broken')).rejects.toMatchObject({ code: 'internal' });
  expect(line.errors).toHaveLength(1);

  const first = await line.near.open('failing');
  expect(first.size).toBe(10);
  failing.push('half');
  failing.destroy(new Failure('conflict', 'It changed.'));
  await expect(buffer(first.bytes.end())).rejects.toMatchObject({ code: 'conflict', message: 'It changed.' });

  const second = await line.near.open('cut');
  line.near.close();
  line.far.close();
  await expect(buffer(second.bytes)).rejects.toMatchObject({ code: 'runner_offline' });
  await expect(line.near.open('cut')).rejects.toMatchObject({ code: 'runner_offline' });
  await line.quiet();
  expect(cut.destroyed).toBe(true);
});

test('a source that opens after its stream was given up is closed', async () => {
  const source = new PassThrough();
  let ready;
  const line = connect({ slow: () => new Promise((resolve) => (ready = resolve)) });
  const opening = line.near.open('slow').catch((error) => error.code);
  await line.quiet();
  line.near.close();
  line.far.close();
  await line.quiet();
  ready({ bytes: source });
  await line.quiet();
  expect([await opening, source.destroyed]).toEqual(['runner_offline', true]);
});

test.each([
  ['large', 64 * 1024, 20],
  ['very small', 1, 5000],
])('an end that sends more %s frames than its credit allows loses the stream', async (_, size, count) => {
  const line = connect({ quiet: () => ({ bytes: new PassThrough() }) });
  const { bytes } = await line.near.open('quiet');
  const failed = once(bytes, 'error');
  for (let sent = 0; sent < count; sent++)
    line.near.receive({ type: 'stream.bytes', stream: 1, bytes: Buffer.alloc(size) });
  expect((await failed)[0].message).toContain('more than it was allowed');
});

test('streams rest after a key, and go on by themselves', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const source = new PassThrough();
  const line = connect({ log: () => ({ bytes: source }) });
  const { bytes } = await line.near.open('log');
  line.far.noteKey();
  source.write('later');
  await line.quiet();
  expect(bytes.read()).toBe(null);
  vi.advanceTimersToNextTimer();
  await line.quiet();
  expect(String(bytes.read())).toBe('later');
});
