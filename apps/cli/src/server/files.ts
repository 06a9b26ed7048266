import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '@farhand/protocol';
import { createFile, DamagedFileFailure, readWithBackup } from '@farhand/runner/state';

const MIN_SECRET_LENGTH = 16;

/** Everything that the server keeps is one of these entries under `<home>/server`, or `noteServerAddresses`'s. */
export function serverPath(
  home: string,
  entry: 'connections.json' | 'postgres' | 'preview-url' | 'public-url' | 'secret' | 'up.json',
): string {
  return join(home, 'server', entry);
}

/** What `farhand up` was last given with this flag. */
export function savedAddress(home: string, flag: 'public-url' | 'preview-url'): string | undefined {
  const path = serverPath(home, flag);
  const url = readWithBackup(path)?.trim();
  if (url === undefined || (URL.canParse(url) && !url.includes('\0'))) return url;
  throw new DamagedFileFailure({ path, remedy: `Run \`farhand up --${flag} ADDRESS\`, or delete the file.` });
}

/** The secret that this home made on its first start, if it has made one. */
export function savedSecret(home: string): string | undefined {
  const path = serverPath(home, 'secret');
  const isValid = (text: string): boolean => text.trim().length >= MIN_SECRET_LENGTH && !text.includes('\0');
  const text = readWithBackup(path, isValid);
  if (text === undefined || isValid(text)) return text?.trim();
  const remedy = 'Restore it, or delete it to get a new one, after which browsers sign in and turn on push again.';
  throw new DamagedFileFailure({ path, remedy });
}

/** FARHAND_SECRET, or this home's own. */
export function serverSecret(home: string): string {
  const given = process.env.FARHAND_SECRET?.trim();
  const file = serverPath(home, 'secret');
  if (!given && !existsSync(file)) createFile(file, randomBytes(32).toString('base64url'));
  const secret = given || savedSecret(home) || '';
  if (secret.length >= MIN_SECRET_LENGTH) return secret;
  const cause = `FARHAND_SECRET is shorter than ${MIN_SECRET_LENGTH} characters.`;
  throw new Failure('invalid_request', `${cause} Make one with \`openssl rand -hex 32\`.`);
}

export function wantsBundledPostgres(): boolean {
  const choice = process.env.FARHAND_POSTGRES?.trim().toLowerCase() || 'auto';
  if (choice === 'auto' || choice === 'bundled') return choice === 'bundled';
  throw new Failure('invalid_request', 'FARHAND_POSTGRES is neither auto nor bundled. Set it to one of them.');
}
