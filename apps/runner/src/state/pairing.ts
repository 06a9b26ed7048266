import { z } from 'zod';
import { removeWithBackup, writeWithBackup } from './backup.ts';
import { statePath } from './layout.ts';
import { readSettings } from './read-settings.ts';

const Pairing = z.object({
  /** The server's address, which may have a path. It is stored without a trailing slash. */
  url: z.string().transform((url) => url.trim().replace(/\/+$/, '')),
  runnerId: z.string(),
  secret: z.string(),
  /** This machine's own API token, for the CLI. It ends when the runner is revoked. The daemon does not use it. */
  token: z.string(),
  /** Set if that token was made for this machine. One that was given to it may be in use elsewhere. */
  ownTokenId: z.string().optional(),
  name: z.string(),
});
export type Pairing = z.infer<typeof Pairing>;

export function savePairing(home: string, pairing: Pairing): void {
  writeWithBackup(statePath(home, 'pairing.json'), `${JSON.stringify(Pairing.parse(pairing), null, 2)}\n`);
}

export function forgetPairing(home: string): void {
  removeWithBackup(statePath(home, 'pairing.json'));
}

export function readPairing(home: string): Pairing | undefined {
  return readSettings(
    statePath(home, 'pairing.json'),
    Pairing,
    'Delete it, then run `farhand up` or `farhand login URL`.',
  );
}
