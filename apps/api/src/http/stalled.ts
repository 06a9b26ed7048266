import type { ServerResponse } from 'node:http';
import { STALLED_READER_MS } from '@farhand/protocol';
import { breakOff } from '@farhand/protocol/streams';

/** Breaks an answer whose client has stopped taking it, since it holds one of a machine's few streams. */
export function breakIfStalled(response: ServerResponse): void {
  let hasWaited = false;
  const timer = setInterval(() => {
    if (hasWaited) breakOff(response.socket ?? response);
    hasWaited = response.writableNeedDrain;
  }, STALLED_READER_MS).unref();
  response.on('drain', () => {
    hasWaited = false;
  });
  response.once('close', () => clearInterval(timer));
}
