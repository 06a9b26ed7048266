import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const COLLECT_AFTER_BYTES = 2 * 2 ** 20;

let spent = 0;
let collect: NodeJS.GCFunction | undefined;

/**
 * Each piece of a stream is copied a few times on its way, and V8 lets 32 MB of dead buffers gather before it frees
 * any. A collection of only the young objects is quick, and lets the same memory serve again.
 */
export function noteSpent(bytes: number): void {
  spent += bytes;
  if (spent < COLLECT_AFTER_BYTES) return;
  spent = 0;
  if (!collect) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('gc') as NodeJS.GCFunction;
  }
  collect({ type: 'minor' });
}
