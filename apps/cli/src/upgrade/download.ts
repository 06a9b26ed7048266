import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { ErrorBody, Failure, parseJson } from '@farhand/protocol';
import { proxiedFetch, rootCause } from '@farhand/runner/network';
import { unpackTar } from 'modern-tar/fs';

const DEADLINE_MS = 10 * 60_000;
/** Twenty times its size, unpacked. */
const MAX_BYTES = 256 * 2 ** 20;

async function* bounded(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw new Error('it is too large');
    yield chunk;
  }
}

async function fetchInto(address: string, folder: string, signal: AbortSignal): Promise<void> {
  // What comes is run, so it must come from the address that was paired.
  const response = await proxiedFetch(address, { redirect: 'manual', signal });
  if (!response.ok || !response.body) {
    const said = ErrorBody.safeParse(parseJson(await response.text())).data?.error.message;
    throw new Error(`HTTP ${response.status}${said ? `: ${said}` : ''}`);
  }
  // gzip ends with a checksum, which a cut or damaged download fails.
  const unpack = unpackTar(folder, { strip: 1, strict: true, filter: ({ type }) => type === 'file' });
  await pipeline(Readable.from(response.body), createGunzip(), bounded, unpack, { signal });
}

/** Unpacks the server's package into `folder`. It takes no token and no link, so a runner that is too old can have it. */
export async function downloadPackage(url: string, folder: string, interrupted: AbortSignal): Promise<void> {
  const address = `${url}/install/farhand.tgz`;
  const deadline = AbortSignal.timeout(DEADLINE_MS);
  await fetchInto(address, folder, AbortSignal.any([interrupted, deadline])).catch((cause: Error) => {
    interrupted.throwIfAborted();
    const why = deadline.aborted ? 'it took too long' : rootCause(cause).message || rootCause(cause).code;
    const remedy = 'Nothing has changed. Try again, or run `farhand doctor`.';
    throw new Failure('unavailable', `Cannot download and unpack ${address} (${why}). ${remedy}`, { cause });
  });
}
