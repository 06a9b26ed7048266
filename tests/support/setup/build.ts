import { spawnSync } from 'node:child_process';

/** Whole-system tests run the built CLI, which must never be older than the source. */
export default function build(): void {
  const { status, stdout, stderr } = spawnSync('npm', ['run', 'build'], { encoding: 'utf8' });
  if (status !== 0) throw new Error(`The build failed.\n${stdout}${stderr}`);
}
