import { spawn } from 'node-pty';
import { expect, it, onTestFinished } from 'vitest';
import { shell } from './engine.ts';

it.each([
  ['cat', 'cat'],
  ['echo first | (exec tail -n 1 - /dev/tty)', 'tail'],
])('names the program that has the terminal during `%s`, and none at the prompt', async (command, program) => {
  const pty = spawn('bash', ['--norc', '--noprofile'], { env: { PATH: '/usr/bin:/bin', HISTFILE: '' } });
  onTestFinished(() => pty.kill());
  const status = () => shell.status({ process: { pid: pty.pid }, state: {} });
  await expect.poll(status).toEqual({ activity: 'idle', hold: null });
  pty.write(`${command}\r`);
  await expect.poll(status).toEqual({ activity: 'working', hold: null, program });
  pty.write('\x03');
  await expect.poll(status).toEqual({ activity: 'idle', hold: null });
});
