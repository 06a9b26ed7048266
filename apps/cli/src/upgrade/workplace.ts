import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from '@farhand/protocol';
import { lockFile } from '@farhand/runner/state';
import { stopRequested } from '../lifetime.ts';

/** Folders beside a copy, and so on its disk, where a rename is all that it takes to change one for another. */
export interface Workplace {
  /** The copy that is to be replaced. It need not exist. */
  root: string;
  next: string;
  previous: string;
  /** Aborts on Ctrl-C, which no longer ends the process. */
  interrupted: AbortSignal;
}

/** One process at a time works on a copy. It clears what a killed one left. */
export async function withWorkplace<Value>(root: string, work: (place: Workplace) => Promise<Value>): Promise<Value> {
  const interruption = new AbortController();
  void stopRequested().then(() => interruption.abort(new Failure('conflict', 'Interrupted. Nothing has changed.')));
  // npm takes no notice of a name that starts with a dot.
  const folder = join(dirname(root), '.farhand-upgrade');
  mkdirSync(dirname(root), { recursive: true });
  const release = lockFile(`${folder}.lock`, (pid) => {
    return new Failure('conflict', `Another upgrade of ${root} is under way (pid ${pid}). Wait for it to end.`);
  });
  const clear = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  try {
    clear();
    const [next, previous] = [join(folder, 'next'), join(folder, 'previous')];
    mkdirSync(next, { recursive: true });
    return await work({ root, next, previous, interrupted: interruption.signal });
  } finally {
    try {
      clear();
    } finally {
      release();
    }
  }
}
