import type { Readable, Writable } from 'node:stream';
import { ReadableStream } from 'node:stream/web';
import { type AnyMessage, CLIENT_METHODS, PROTOCOL_METHODS, type Stream } from '@agentclientprotocol/sdk';
import { maskSecrets } from '@farhand/protocol';
import { parseEntry } from '../../../transcripts/json.ts';
import { type Line, splitLines } from '../../../transcripts/lines.ts';
import { AgentFault, Budget } from './budget.ts';

const MIB = 1024 * 1024;
/** A message may hold a picture. */
const MAX_MESSAGE_MIB = 30;
const QUOTED_CHARACTERS = 200;
const KNOWN_METHODS = new Set<unknown>(Object.values({ ...CLIENT_METHODS, ...PROTOCOL_METHODS }));

/** Hears of a message that breaks the protocol, and that can be passed over. The words follow the agent's name. */
export type OnSlip = (kind: 'junk' | 'method', words: string) => void;

const quote = (text: string): string => maskSecrets(text.slice(0, MIB)).trim().slice(0, QUOTED_CHARACTERS);

/** Node's `readline` has no limit, and in newer versions it also splits at U+2028, which JSON leaves as it is. */
async function* linesOf(output: Readable): AsyncGenerator<Line> {
  let [unfinished, length]: [Buffer[], number] = [[], 0];
  for await (const chunk of output as AsyncIterable<Buffer>) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) {
      yield* splitLines(Buffer.concat([...unfinished, chunk.subarray(0, end)]), 0);
      [unfinished, length] = [[], 0];
    }
    unfinished.push(chunk.subarray(end));
    length += chunk.length - end;
    if (length > MAX_MESSAGE_MIB * MIB)
      throw new AgentFault(`sent a message of over ${MAX_MESSAGE_MIB} MiB, so Farhand stopped it.`);
  }
}

async function* messagesOf(output: Readable, onSlip: OnSlip): AsyncGenerator<AnyMessage> {
  const messages = new Budget('messages', 50_000, 1000);
  const characters = new Budget('output', 512 * MIB, 4 * MIB);
  const requests = new Budget('requests', 1000, 20);
  const junk = new Budget('lines that are not ACP', 10_000, 100);
  for await (const { text: line } of linesOf(output)) {
    messages.spend();
    characters.spend(line.length);
    const message = parseEntry(line);
    if (message?.jsonrpc !== '2.0' || !(typeof message.method === 'string' || 'id' in message)) {
      junk.spend();
      if (line.trim()) onSlip('junk', `printed a line that is not ACP: "${quote(line)}".`);
      continue;
    }
    const { method } = message;
    if (typeof method === 'string' && 'id' in message) requests.spend();
    // A name that starts with an underscore is an extension, which the protocol lets a client pass over.
    if (typeof method === 'string' && !KNOWN_METHODS.has(method) && !method.startsWith('_'))
      onSlip('method', `sent the unknown method "${quote(method)}".`);
    yield message as AnyMessage;
  }
}

/**
 * An agent's standard streams, for the SDK. Its own `ndJsonStream` reads ahead without a bound, and hides the lines
 * that it cannot parse.
 */
export function wireOf({ stdin, stdout }: { stdin: Writable; stdout: Readable }, onSlip: OnSlip): Stream {
  return {
    readable: ReadableStream.from(messagesOf(stdout, onSlip)) as Stream['readable'],
    writable: new WritableStream({
      // A write fails only once the agent has gone, and its exit says more.
      write: (message) => new Promise((resolve) => stdin.write(`${JSON.stringify(message)}\n`, () => resolve())),
    }),
  };
}
