import { spawn } from 'node-pty';
import { expect, it, onTestFinished, vi } from 'vitest';
import { macosForeground } from './foreground.ts';
import { macosTable } from './process-table/macos.ts';
import { systemTools } from './system-tools.ts';

// The `ps` of Linux takes the same columns, so the way of macOS runs here against a real shell.
it("follows a shell's jobs as on macOS, and runs no ps while nothing changes", async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const pty = spawn('bash', ['--norc', '--noprofile'], { env: { PATH: '/usr/bin:/bin', HISTFILE: '' } });
  onTestFinished(() => pty.kill());
  const run = vi.fn(systemTools.run);
  const read = macosForeground(macosTable({ run }), pty.pid);
  let inputAt = 0;
  const look = () => read({ name: pty.process, inputAt });
  async function after(keys, expected, isThere = () => pty.process === (expected.program ?? 'bash')) {
    pty.write(keys);
    inputAt++;
    await look();
    await expect.poll(isThere).toBe(true);
    for (let looks = 0; looks < 2; looks++) await look().then(() => vi.advanceTimersByTime(1000));
    await look();
    run.mockClear();
    for (let looks = 0; looks < 20; looks++, vi.advanceTimersByTime(1000)) expect(await look()).toEqual(expected);
    expect(run).not.toHaveBeenCalled();
  }
  let output = '';
  pty.onData((text) => (output += text));
  const shows = (text) => () => output.includes(text);

  await after('echo $((1+1))nd\r', { holder: 'shell' }, shows('2nd'));
  await after('cat\r', { holder: 'job', program: 'cat' });
  await after('\x03', { holder: 'shell' });
  // This job has the shell's own name.
  await after("bash -c 'echo $((2+1))rd; read'; echo $((2+2))th\r", { holder: 'job', program: 'bash' }, shows('3rd'));
  // It ends with no sign but that its group has gone.
  pty.write('\r');
  await expect.poll(shows('4th')).toBe(true);
  expect(await look()).toEqual({ holder: 'shell' });
});
