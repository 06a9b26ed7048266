import { Failure } from '@farhand/protocol';
import { oneLine } from './print.ts';

function explain(error: unknown): string {
  if (error instanceof Failure) return oneLine(error.message);
  const cause = oneLine(error instanceof Error ? error.message : String(error));
  return `${cause.replace(/\.$/, '')}. Run it again with FARHAND_LOG_LEVEL=debug for details.`;
}

/** Prints the one line, and makes the command exit non-zero when it ends. */
export function fail(error: unknown): void {
  console.error(`farhand: ${explain(error)}`);
  if (process.env.FARHAND_LOG_LEVEL === 'debug') console.error(error);
  process.exitCode = 1;
}

/** commander's complaint, and any suggestion under it, as one line with a remedy. */
export function usageLine(complaint: string): string {
  return `${oneLine(complaint.replace(/^error: /, '')).replace(/\.$/, '')}. Add --help to see the usage.`;
}
