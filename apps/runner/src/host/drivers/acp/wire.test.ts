import { PassThrough, Readable } from 'node:stream';
import { expect, it, vi } from 'vitest';
import { wireOf } from './wire.ts';

const message = (text) => ({ jsonrpc: '2.0', method: 'session/update', params: { text } });
const line = (text) => `${JSON.stringify(message(text))}\n`;

async function read(chunks) {
  const heard = [];
  const { readable } = wireOf({ stdin: new PassThrough(), stdout: Readable.from(chunks) }, (...slip) =>
    heard.push(slip),
  );
  for await (const each of readable) heard.push(each);
  return heard;
}

it('gives the same messages however their bytes are split, with CRLF and blank lines', async () => {
  const bytes = Buffer.from(`${line('é\u2028😀').replace('\n', '\r\n')}\n${line('two')}`);
  expect(await read([...bytes].map((byte) => Buffer.of(byte)))).toEqual([message('é\u2028😀'), message('two')]);
});

it('fails at a flood of small messages', async ({ onTestFinished }) => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  await expect(read([Buffer.from(line('a').repeat(50_001))])).rejects.toThrow('a flood of messages');
});
