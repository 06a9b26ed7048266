import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '@farhand/db/embedded';
import { scratchEnv } from '../../support/cli.ts';
import { Client } from './client.ts';
import { end, findProgram, type Peer, SIZE, startListener } from './peer.ts';

type Options = {
  /** The one port that the second server forwards to. */
  forwardsTo?: number;
  /** Gives the port by which the first server reaches the second. */
  through?(port: number): Promise<number>;
};

/** `command` is the client and its options, to be followed by what it should run on a terminal. */
type Ssh = Peer & { command?: string[] };

/** Two private servers on loopback, with throw-away keys. The first only forwards to the second. */
export async function startSsh(dir: string, { forwardsTo, through }: Options = {}): Promise<Ssh> {
  const [ssh, sshd, keygen] = ['ssh', 'sshd', 'ssh-keygen'].map(findProgram);
  if (!ssh || !sshd || !keygen)
    return { missing: 'OpenSSH is not installed. Run `apt-get install openssh-client openssh-server`.' };
  if (process.getuid?.() === 0 && !existsSync('/run/sshd'))
    return { missing: 'As root, sshd needs a folder that is missing. Run `mkdir /run/sshd`.' };

  const env = scratchEnv(dir);
  function write(name: string, lines: string[]): string {
    writeFileSync(join(dir, name), `${lines.join('\n')}\n`);
    return join(dir, name);
  }
  const [hostKey, userKey] = ['host-key', 'user-key'].map((name) => join(dir, name));
  for (const key of [hostKey, userKey]) execFileSync(keygen, ['-q', '-t', 'ed25519', '-N', '', '-f', key], { env });

  async function startServer(name: string, forwarding: string) {
    const port = await freePort();
    const config = write(`${name}.conf`, [
      `ListenAddress 127.0.0.1:${port}`,
      `HostKey ${hostKey}`,
      `AuthorizedKeysFile ${userKey}.pub`,
      'AuthenticationMethods publickey',
      'StrictModes no',
      'PidFile none',
      'PermitUserRC no',
      `SetEnv HOME=${env.HOME} LANG=${env.LANG}`,
      forwarding,
    ]);
    return { port, child: await startListener(sshd as string, ['-D', '-e', '-f', config], env) };
  }
  const target = await startServer(
    'target',
    forwardsTo ? `PermitOpen 127.0.0.1:${forwardsTo}` : 'DisableForwarding yes',
  );
  const targetPort = (await through?.(target.port)) ?? target.port;
  const jump = await startServer('jump', `PermitOpen 127.0.0.1:${targetPort}`);

  const config = write('client.conf', [
    'HostName 127.0.0.1',
    `IdentityFile ${userKey}`,
    'HostKeyAlias bench',
    `UserKnownHostsFile ${write('known-hosts', [`bench ${readFileSync(`${hostKey}.pub`, 'utf8')}`])}`,
    'BatchMode yes',
    'LogLevel ERROR',
    `Host jump\nPort ${jump.port}`,
    `Host target\nPort ${targetPort}\nProxyJump jump`,
  ]);
  const shell = `stty cols ${SIZE.columns} rows ${SIZE.rows}; cd; exec /bin/bash`;

  const open = (args: string[] = []) =>
    Client.open(async (onOutput) => {
      const child = spawn(ssh, ['-F', config, ...args, '-tt', 'target', shell], {
        env: { ...env, TERM: 'xterm-256color' },
        stdio: ['pipe', 'pipe', 'inherit'],
      });
      child.stdout.on('data', onOutput);
      return {
        send: (keys) => child.stdin.write(keys),
        pause: () => child.stdout.pause(),
        resume: () => child.stdout.resume(),
        close() {
          child.stdout.destroy();
          return end(child);
        },
      };
    });
  const command = [ssh, '-F', config, '-tt', 'target'];
  return { open, command, close: () => Promise.all([jump, target].map(({ child }) => end(child))) };
}
