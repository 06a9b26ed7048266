import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { freePort } from '@farhand/db/embedded';
import { end, findProgram, startListener } from '../bench/terminal/peer.ts';
import { scratchEnv } from './cli.ts';

function remedy(): string | undefined {
  if (!['ssh', 'sshd'].every(findProgram)) return 'Run `apt-get install openssh-client openssh-server`.';
  return process.getuid?.() === 0 && !existsSync('/run/sshd') ? 'As root, run `mkdir /run/sshd`.' : undefined;
}

/** Set if no server can be started here. */
export const SSHD_REMEDY = remedy();

/** A private server on loopback, with throw-away keys. */
export async function startSshd(dir: string) {
  const env = scratchEnv(dir);
  function write(name: string, lines: string[]): string {
    writeFileSync(join(dir, name), `${lines.join('\n')}\n`);
    return join(dir, name);
  }
  function makeKey(name: string, passphrase = ''): string {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', join(dir, name)], { env });
    return readFileSync(join(dir, `${name}.pub`), 'utf8').trim();
  }
  const port = await freePort();
  const knownHosts = write('known-hosts', [`[127.0.0.1]:${port} ${makeKey('host')}`]);
  const config = write('server.conf', [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${join(dir, 'host')}`,
    `AuthorizedKeysFile ${write('authorized', [makeKey('open'), makeKey('locked', 'a passphrase')])}`,
    'AuthenticationMethods publickey',
    'StrictModes no',
    'PidFile none',
    'PermitUserRC no',
    'DisableForwarding yes',
    `SetEnv HOME=${env.HOME}`,
  ]);
  const server = await startListener(String(findProgram('sshd')), ['-D', '-e', '-f', config], env);
  return {
    url: `ssh://${userInfo().username}@127.0.0.1:${port}`,
    /** A client that would ask for whatever it lacks, as a person's does. */
    command({ knowsHost = true, lockedKey = false }): string {
      return `ssh -F ${write('client.conf', [
        `IdentityFile ${join(dir, lockedKey ? 'locked' : 'open')}`,
        'IdentitiesOnly yes',
        `UserKnownHostsFile ${knowsHost ? knownHosts : write('no-hosts', [])}`,
        'GlobalKnownHostsFile none',
      ])}`;
    },
    close: () => end(server),
  };
}
