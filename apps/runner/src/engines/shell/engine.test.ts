import { spawn } from 'node-pty';
import { expect, it, onTestFinished } from 'vitest';
import { foregroundReader } from '../../os/foreground.ts';
import { shell } from './engine.ts';

it.each([
  ['cat', 'cat'],
  ['echo first | (exec tail -n 1 - /dev/tty)', 'tail'],
])('names the program that has the terminal during `%s`, and none at the prompt', async (command, program) => {
  const pty = spawn('bash', ['--norc', '--noprofile'], { env: { PATH: '/usr/bin:/bin', HISTFILE: '' } });
  onTestFinished(() => pty.kill());
  const read = foregroundReader(pty.pid);
  const status = async () => shell.status({ foreground: await read({ name: pty.process }), state: {} });
  await expect.poll(status).toEqual({ activity: 'idle', hold: null });
  pty.write(`${command}\r`);
  await expect.poll(status).toEqual({ activity: 'working', hold: null, program });
  pty.write('\x03');
  await expect.poll(status).toEqual({ activity: 'idle', hold: null });
});
