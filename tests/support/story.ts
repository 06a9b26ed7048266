import { it } from 'vitest';

const STEP_TIMEOUT_MS = 60_000;

type Step = (title: string, run: () => unknown) => void;

/** One test in named steps, for when each step needs what the one before it left. A failure names its step. */
export function story(name: string, tell: (step: Step) => void, stepTimeoutMs = STEP_TIMEOUT_MS): void {
  const steps: Parameters<Step>[] = [];
  tell((...step) => steps.push(step));
  it(name, { timeout: steps.length * stepTimeoutMs }, async () => {
    for (const [title, run] of steps) {
      try {
        await run();
      } catch (cause) {
        throw new Error(`This step failed: ${title}`, { cause });
      }
    }
  });
}
