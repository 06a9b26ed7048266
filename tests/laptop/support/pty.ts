import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { expect, onTestFinished } from 'vitest';
import { BIN, type Env } from '../../support/cli.ts';
import { terminalText } from '../../support/terminal.ts';

export const DETACH = '\x1d';

/** A person's terminal window, running a shell script in which `farhand` is the built CLI. */
export function openWindow(script: string, { env, cwd }: { env: Env; cwd: string }) {
  const size = { cols: 100, rows: 30 };
  const terminal = new xterm.Terminal({ ...size, allowProposedApi: true });
  const prelude = `farhand() { "${process.execPath}" "${BIN}" "$@"; }`;
  const pty = spawn('/bin/bash', ['-c', `${prelude}\n${script}\necho "[exit $?]"; read`], { ...size, cwd, env });
  const closed = new Promise((resolve) => pty.onExit(resolve));
  pty.onData((data) => terminal.write(data));
  terminal.onData((answer) => pty.write(answer));
  const close = () => {
    pty.kill('SIGHUP');
    return closed;
  };
  onTestFinished(async () => void (await close()));
  const text = () => terminalText(terminal);

  return {
    terminal,
    pid: pty.pid,
    text,
    close,
    type: (keys: string) => pty.write(keys),
    shows: (pattern: RegExp) => expect.poll(text).toMatch(pattern),
    resize(cols: number, rows: number) {
      terminal.resize(cols, rows);
      pty.resize(cols, rows);
    },
  };
}
