import type { Readable } from 'node:stream';
import { splitLines } from '../../../transcripts/lines.ts';
import { AgentFault } from './budget.ts';

/** A message may hold a picture. */
const MAX_MESSAGE_MIB = 30;

/** Node's `readline` has no limit, and in newer versions it also splits at U+2028, which JSON leaves as it is. */
export async function* linesOf(output: Readable): AsyncGenerator<string> {
  let [unfinished, length]: [Buffer[], number] = [[], 0];
  for await (const chunk of output as AsyncIterable<Buffer>) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) {
      for (const { text } of splitLines(Buffer.concat([...unfinished, chunk.subarray(0, end)]), 0)) yield text;
      [unfinished, length] = [[], 0];
    }
    unfinished.push(chunk.subarray(end));
    length += chunk.length - end;
    if (length > MAX_MESSAGE_MIB * 1024 * 1024)
      throw new AgentFault(`sent a message of over ${MAX_MESSAGE_MIB} MiB, so Farhand stopped it.`);
  }
}
