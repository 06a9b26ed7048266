import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../../os/files.ts';
import type { StatusFile } from '../../contract.ts';

const POLL_MS = 200;

export function readFields(path: string, fields: string[]): Record<string, unknown> | undefined {
  try {
    const all = JSON.parse(readFileSync(path, 'utf8'));
    return Object.fromEntries(fields.map((field) => [field, all[field]]));
  } catch (error) {
    // It is being written, and the next look will find it whole.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/**
 * Reports each change, so that what an engine does with its hooks off is on record even while no daemon runs.
 * A file from before `since` was left by an earlier process with the same pid.
 */
export function followStatusFile(
  { folder, fields }: StatusFile,
  { pid, since }: { pid: number; since: number },
  onChange: (payload: Record<string, unknown>) => void,
): void {
  const path = join(folder, `${pid}.json`);
  let [modifiedAt, reported] = [since, ''];
  setInterval(() => {
    const mtime = ifPresent(() => statSync(path).mtimeMs) ?? 0;
    const values = mtime >= since && mtime !== modifiedAt && ifPresent(() => readFields(path, fields));
    if (!values) return;
    if (JSON.stringify(values) !== reported) onChange({ ...values, folder });
    [modifiedAt, reported] = [mtime, JSON.stringify(values)];
  }, POLL_MS).unref();
}
