import { Failure } from '@farhand/protocol';

/** An argument's value, or all of standard input where the argument is `-`. */
export async function valueOrStdin(value: string, maxBytes: number): Promise<string> {
  if (value !== '-') return value;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    bytes += chunk.length;
    if (bytes > maxBytes) {
      throw new Failure('too_large', `Standard input is over the limit of ${maxBytes / 1024} KiB. Send less.`);
    }
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks)).replace(/\r?\n$/, '');
}
