import { Duplex, type Readable } from 'node:stream';
import { breakOff } from './resets.ts';

/** Passes on bytes and ends in both directions. If either one breaks, so does the other. A socket needs `noticeResets`. */
export function joinStreams(one: Duplex, other: Readable | Duplex): void {
  const isTwoWay = other instanceof Duplex;
  const watch = (stream: Readable | Duplex, peer: Readable | Duplex): void => {
    const onClose = (): void => {
      const isWhole = stream.readableEnded && (!(stream instanceof Duplex) || stream.writableFinished);
      if (!isWhole) breakOff(peer, stream.errored ?? undefined);
    };
    // `onClose` passes the error on.
    stream.on('error', () => {}).once('close', onClose);
    if (stream.closed) onClose();
  };
  watch(one, other);
  watch(other, one);
  other.pipe(one);
  if (isTwoWay) one.pipe(other);
  else one.resume();
}
