import { Socket } from 'node:net';
import { Duplex, type Readable } from 'node:stream';

/** A reset tells a TCP peer that it does not have everything, where a close would pass for the end. */
export function breakOff(stream: { destroy(error?: Error): unknown }, error?: Error): void {
  // One that has written its last byte may be shutting down, and cannot be reset.
  const canReset =
    stream instanceof Socket && !stream.destroyed && (!stream.writableEnded || stream.writableLength > 0);
  if (canReset) stream.resetAndDestroy();
  else stream.destroy(error);
}

/** Node reports a reset that arrives together with the last bytes as an ordinary end. An empty write then fails. */
function pass(from: Readable, to: Duplex): void {
  from.pipe(to, { end: false });
  const onEnd = (): void => {
    if (from instanceof Socket && from.writable) from.write('', (error) => error || to.end());
    else to.end();
  };
  if (from.readableEnded) onEnd();
  else from.once('end', onEnd);
}

/** Passes on bytes and ends in both directions. If either one breaks, so does the other. */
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
  pass(other, one);
  if (isTwoWay) pass(one, other);
  else one.resume();
}
