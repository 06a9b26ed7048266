import { signalProcess } from '../../../os/end-tree.ts';
import type { ProcessId } from '../../../os/processes.ts';

/** Ctrl-Z, plain and in the two keyboard protocols. */
const SUSPEND_KEYS = ['\x1a', '\x1b[122;5u', '\x1b[27;5;122~'];
/** We cannot know when the program has acted on the key, and an extra signal does no harm. */
const WAKE_AFTER_MS = [300, 1000, 3000, 10_000];

/** An agent that suspends itself waits for a shell's `fg`, and has no shell above it, so this sends SIGCONT. */
export function wakeAfterSuspend(program: ProcessId): (keys: string) => void {
  let timers: NodeJS.Timeout[] = [];
  return (keys) => {
    if (!SUSPEND_KEYS.some((key) => keys.includes(key))) return;
    for (const timer of timers) clearTimeout(timer);
    timers = WAKE_AFTER_MS.map((ms) => setTimeout(() => signalProcess(program, 'SIGCONT'), ms).unref());
  };
}
