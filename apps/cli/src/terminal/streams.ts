import { hasCode } from '@farhand/runner/state';

/** A closed pipe or terminal must not cut a shutdown short: its write errors are ignored. */
export function ignoreClosedOutput(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (!hasCode(error, 'EPIPE', 'EIO', 'ECONNRESET')) throw error;
    });
  }
}

/** Resolves once the text is written, with false if its reader has gone, as `head` does. */
export function writeOut(text: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
}

/** Exits once output has drained, without waiting on whatever a failed start left open. */
export async function flushAndExit(): Promise<never> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  process.exit();
}
