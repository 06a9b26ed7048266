import type { Readable, Writable } from 'node:stream';
import { ReadableStream } from 'node:stream/web';
import { type AnyMessage, CLIENT_METHODS, PROTOCOL_METHODS, type Stream } from '@agentclientprotocol/sdk';
import { maskSecrets } from '@farhand/protocol';
import { parseEntry } from '../../../transcripts/json.ts';
import { Budget } from './budget.ts';
import { linesOf } from './lines.ts';

const MIB = 1024 * 1024;
const QUOTED_CHARACTERS = 200;
const KNOWN_METHODS = new Set<unknown>(Object.values({ ...CLIENT_METHODS, ...PROTOCOL_METHODS }));

/** Hears of a message that breaks the protocol, and that can be passed over. The words follow the agent's name. */
export type OnSlip = (kind: 'junk' | 'method', words: string) => void;

const quote = (text: string): string => maskSecrets(text.slice(0, MIB)).trim().slice(0, QUOTED_CHARACTERS);

async function* messagesOf(output: Readable, onSlip: OnSlip): AsyncGenerator<AnyMessage> {
  const messages = new Budget('messages', 50_000, 1000);
  const characters = new Budget('output', 512 * MIB, 4 * MIB);
  const requests = new Budget('requests', 1000, 20);
  const junk = new Budget('lines that are not ACP', 10_000, 100);
  for await (const line of linesOf(output)) {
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
