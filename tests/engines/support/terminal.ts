import { createRequire } from 'node:module';
import xterm from '@xterm/headless';
import type { Scratch } from './scratch.ts';

// Gemini CLI brings an unbuilt node-pty into tests/engines, which a plain import would find first.
const { spawn }: typeof import('node-pty') = createRequire(new URL('../../../package.json', import.meta.url))(
  'node-pty',
);

const SIZE = { cols: 120, rows: 50 };

export interface CliTerminal {
  screen(): string;
  write(keys: string): void;
  paste(text: string): void;
  /** Ends the CLI and whatever it started. */
  kill(): Promise<void>;
}

/** Runs a real CLI in a PTY with no Farhand around it, as a person at their own terminal would. */
export function openCli({ cwd, env }: Pick<Scratch, 'cwd' | 'env'>, binary: string, args: string[] = []): CliTerminal {
  const terminal = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  const pty = spawn(binary, args, { ...SIZE, cwd, env });
  let running = true;
  const exited = new Promise<void>((resolve) => {
    pty.onExit(() => {
      running = false;
      resolve();
    });
  });
  pty.onData((data) => terminal.write(data));
  terminal.onData((answer) => running && pty.write(answer));

  return {
    screen() {
      const { active } = terminal.buffer;
      const rows = Array.from({ length: active.length }, (_, row) => active.getLine(row)?.translateToString(true));
      return rows.join('\n').trimEnd();
    },
    write: (keys) => pty.write(keys),
    paste: (text) => pty.write(`\x1b[200~${text}\x1b[201~`),
    kill() {
      if (running) process.kill(-pty.pid, 'SIGKILL');
      return exited;
    },
  };
}
