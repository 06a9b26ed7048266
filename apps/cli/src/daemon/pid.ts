import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runnerStatus } from '@farhand/runner';
import { ifPresent, replaceFile } from '@farhand/runner/state';

export function savePid(home: string): void {
  replaceFile(join(home, 'runner.pid'), String(process.pid));
}

/** The file outlives a killed daemon, so it counts only while one runs. */
export async function daemonPid(home: string): Promise<number | undefined> {
  if (!(await runnerStatus(home)).daemonRunning) return undefined;
  return ifPresent(() => Number(readFileSync(join(home, 'runner.pid'), 'utf8')));
}
