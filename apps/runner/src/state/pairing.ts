import { removeWithBackup, writeWithBackup } from './backup.ts';
import { statePath } from './layout.ts';
import { readSettings } from './read-settings.ts';

export type Pairing = {
  /** The server's address, which may have a path. It is stored without a trailing slash. */
  url: string;
  runnerId: string;
  secret: string;
  /** This machine's own API token, for the CLI. It ends when the runner is revoked. The daemon does not use it. */
  token: string;
  /** Set if that token was made for this machine. One that was given to it may be in use elsewhere. */
  ownTokenId?: string;
  name: string;
};

function cleaned({ url, runnerId, secret, token, ownTokenId, name }: Pairing): Pairing {
  return { url: url.trim().replace(/\/+$/, ''), runnerId, secret, token, ...(ownTokenId && { ownTokenId }), name };
}

/** Every command reads the pairing, and would take as long to load zod as Node takes to start. */
function safeParse(value: unknown): { data?: Pairing } {
  const given: Pairing = Object(value);
  const { url, runnerId, secret, token, ownTokenId = '', name } = given;
  const isWhole = [url, runnerId, secret, token, ownTokenId, name].every((field) => typeof field === 'string');
  return isWhole ? { data: cleaned(given) } : {};
}

export function savePairing(home: string, pairing: Pairing): void {
  writeWithBackup(statePath(home, 'pairing.json'), `${JSON.stringify(cleaned(pairing), null, 2)}\n`);
}

export function forgetPairing(home: string): void {
  removeWithBackup(statePath(home, 'pairing.json'));
}

export function readPairing(home: string): Pairing | undefined {
  return readSettings(
    statePath(home, 'pairing.json'),
    { safeParse },
    'Delete it, then run `farhand up` or `farhand login URL`.',
  );
}
