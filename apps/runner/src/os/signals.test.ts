import { expect, it, onTestFinished, vi } from 'vitest';
import { startChild } from './child.ts';

it('ignores the EPERM that macOS gives for a group of zombies', async () => {
  const child = startChild('/bin/cat', [], { cwd: '/', env: {}, limitMs: 60_000 });
  const kill = vi.spyOn(process, 'kill').mockImplementation(() => {
    throw Object.assign(new Error('kill EPERM'), { code: 'EPERM' });
  });
  onTestFinished(() => kill.mockRestore());
  child.process.stdin.end();
  child.kill();
  expect(kill).toHaveBeenCalledWith(-child.process.pid, 'SIGKILL');
  expect(await child.exited).toBe(0);
});
