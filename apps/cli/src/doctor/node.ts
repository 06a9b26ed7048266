import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { NODE_IS_GONE, statePath } from '@farhand/runner/state';
import { type Finding, fault, ok } from './finding.ts';

const DESCRIBE = ['-p', 'process.version + ", at " + process.execPath'];
const DEADLINE_MS = 30_000;

/** The Node that the runner, its sessions and the service use, which need not be the one that runs this command. */
export async function checkNode(home: string): Promise<Finding[]> {
  const launcher = statePath(home, 'node');
  if (!existsSync(launcher)) return [ok('node', `${process.version}, at ${process.execPath}`)];
  const fix = 'Restart the runner from this terminal, or run `farhand runner install` again if it is a service.';
  const broken = fault('node', `${launcher} is damaged, or the Node that it names does not run.`, fix);
  const gone = fault('node', "The runner's Node is gone, so sessions cannot start and hooks fail.", fix);
  return promisify(execFile)('/bin/sh', [launcher, ...DESCRIBE], { timeout: DEADLINE_MS }).then(
    ({ stdout }) => [stdout ? ok('node', stdout.trim()) : broken],
    ({ stderr }: { stderr?: string }) => [stderr?.includes(NODE_IS_GONE) ? gone : broken],
  );
}
