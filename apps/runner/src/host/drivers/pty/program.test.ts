import { tmpdir } from 'node:os';
import { expect, it } from 'vitest';
import { isRunning } from '../../../os/processes.ts';
import { Program } from './program.ts';

it('gives all that a program printed, to a host that was too busy to read before the exit', async () => {
  const spec = { file: '/bin/sh', args: ['-c', 'seq 2000; exit 7'], cwd: tmpdir(), env: { PATH: '/usr/bin:/bin' } };
  const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  let output = '';
  const code = await new Promise((onExit) => {
    const onOutput = (text) => {
      output += text;
      // Longer than node-pty waits before it closes its socket.
      block(250);
    };
    const program = new Program(spec, { cols: 80, rows: 24 }, { onOutput, onExit });
    for (let waits = 0; waits < 100 && isRunning(program.id); waits++) block(10);
  });
  expect(code).toBe(7);
  expect(output.trim().split('\r\n')).toEqual(Array.from({ length: 2000 }, (_, index) => `${index + 1}`));
});
