import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort } from '@farhand/db/embedded';
import { signedInEnv, startForward } from '../../support/forward.ts';
import { PreviewClient } from '../../support/preview.ts';
import type { Stack } from '../../support/stack.ts';
import { until } from '../../support/wait.ts';
import { openFarhand } from '../terminal/farhand.ts';
import { startSsh } from '../terminal/ssh.ts';
import { MB } from '../terminal/usage.ts';
import type { Address } from './download.ts';
import { type LineShape, startLine } from './line.ts';

export const FILE_BYTES = 100 * MB;
const DEV_SERVER = fileURLToPath(new URL('dev-server.js', import.meta.url));

export type Setting = Awaited<ReturnType<typeof startSetting>>;

/**
 * A machine whose session runs a dev server, and every way to that. With a `shape`, the machine's link has it, and so
 * has the leg from ssh's jump host to its target. `cleanUp` is given whatever must be closed.
 */
export async function startSetting(
  stack: Stack,
  shape: LineShape | undefined,
  cleanUp: (close: () => unknown) => void,
) {
  async function through(port: number): Promise<number> {
    if (!shape) return port;
    const line = await startLine(port, shape);
    cleanUp(() => line.close());
    return line.port;
  }
  const serverPort = Number(new URL(stack.url).port);
  const url = `http://127.0.0.1:${await through(serverPort)}`;
  const machine = await stack.addMachine({ url, repos: [{ name: 'app' }] });
  cleanUp(() => machine.close());
  const repo = await machine.listedRepo('app');
  writeFileSync(join(repo.path, '.gitignore'), 'large.bin\nport\n');
  writeFileSync(join(repo.path, 'large.bin'), randomBytes(FILE_BYTES));

  const { id } = await stack.api.startSession(repo.id);
  await stack.api.tool('send_to_cli', { session: id, text: `node ${JSON.stringify(DEV_SERVER)} large.bin` });
  const portFile = join(repo.path, 'port');
  const port = await until('the dev server', () => existsSync(portFile) && Number(readFileSync(portFile, 'utf8')));

  const sshd = await startSsh(join(machine.dir, 'ssh'), { forwardsTo: port, through });
  if (sshd.missing !== undefined) throw new Error(sshd.missing);
  cleanUp(sshd.close);
  const sshPort = await freePort();
  // One connection has both the shell and the forward, as one link has for Farhand.
  const sshShell = await sshd.open(['-L', `127.0.0.1:${sshPort}:127.0.0.1:${port}`]);
  cleanUp(() => sshShell.close());

  return {
    machine,
    sshShell,
    async farhandShell() {
      const shell = await openFarhand(stack, repo.id);
      cleanUp(() => shell.close());
      return shell;
    },
    ssh: { url: `http://127.0.0.1:${sshPort}` },
    file: {
      url: `${stack.url}/v1/sessions/${id}/file?path=large.bin`,
      headers: { authorization: `Bearer ${stack.api.token}` },
    },
    async preview(): Promise<Address> {
      const { url, cookie } = await PreviewClient.open(stack.api, id, port);
      return { url: url.origin, headers: { cookie } };
    },
    async forward(): Promise<Address> {
      const { cli, localPort } = await startForward(signedInEnv(join(machine.dir, 'desk'), stack.api), id, port);
      cleanUp(() => cli.stop());
      return { url: `http://127.0.0.1:${localPort}` };
    },
  };
}
