import type { ScreenFrame, ViewerFrame } from '@farhand/protocol';
import { stopRequested } from '../lifetime.ts';
import type { DetachKey } from './detach-key.ts';
import { type OwnTerminal, terminalSize } from './own-terminal.ts';

export type Send = (frame: ViewerFrame | Uint8Array) => void;
export type Exit = { code: number | null };

/** Gives what draws the frames of one connection, and acknowledges them on it. */
export function drawFrames(
  terminal: OwnTerminal,
  send: Send,
  onExit: (exit: Exit) => void,
): (frame: ScreenFrame | Uint8Array) => void {
  let drawn = 0;
  return (frame) => {
    if (frame instanceof Uint8Array) {
      terminal.draw(frame, () => {
        drawn += frame.length;
        send({ type: 'ack', bytes: drawn });
      });
    } else if (frame.type === 'snapshot') terminal.clear();
    else if (frame.type === 'exit') onExit(frame);
  };
}

/** Sends the person's keys and their window's size, and calls `detach` when they leave in any way. */
export function forwardInput(key: DetachKey, send: Send, detach: () => void): void {
  process.stdin.on('data', (keys: Buffer) => {
    const at = keys.toString('latin1').search(key.pattern);
    if (at !== 0) send(at < 0 ? keys : keys.subarray(0, at));
    if (at >= 0) detach();
  });
  // The window was closed.
  process.stdin.on('end', detach).on('error', detach);
  process.stdout.on('resize', () => send({ type: 'resize', ...terminalSize(), claim: true }));
  void stopRequested().then(detach);
  process.on('SIGQUIT', detach);
}

export function sayDetached(id: string): void {
  console.error(`Detached. The session keeps running; \`farhand attach ${id}\` returns to it.`);
}
