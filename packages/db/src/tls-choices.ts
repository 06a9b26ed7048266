import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions, SecureVersion } from 'node:tls';
import { badUrl, type Keywords } from './url-keywords.ts';

export type Tls = ConnectionOptions | false;

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
/** Under `~/.postgresql`. */
const DEFAULT_FILES = {
  sslrootcert: 'root.crt',
  sslcert: 'postgresql.crt',
  sslkey: 'postgresql.key',
  sslcrl: 'root.crl',
};

function fileFor(keyword: keyof typeof DEFAULT_FILES, keywords: Keywords, home: string): Buffer | undefined {
  const path = keywords[keyword] ?? join(home, '.postgresql', DEFAULT_FILES[keyword]);
  if (!keywords[keyword] && !existsSync(path)) return undefined;
  try {
    return readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw badUrl(`needs ${path} for ${keyword}, which cannot be read (${code})`, 'Correct the path or its mode.');
  }
}

/** The ways to connect that libpq's `sslmode` allows, in the order to try them. */
export function tlsChoices(keywords: Keywords, home: string = homedir()): Tls[] {
  const usesSystemRoots = keywords.sslrootcert === 'system';
  const mode = keywords.sslmode?.toLowerCase() ?? (usesSystemRoots ? 'verify-full' : 'prefer');
  if (!MODES.includes(mode)) throw badUrl(`has sslmode=${mode}`, `Use one of ${MODES.join(', ')}.`);
  if (mode === 'disable' || keywords.host?.startsWith('/')) return [false];
  const ca = usesSystemRoots ? undefined : fileFor('sslrootcert', keywords, home);
  // Anyone can get a certificate from a public authority, so without the name it proves nothing.
  if (!ca && mode !== 'verify-full' && (usesSystemRoots || mode === 'verify-ca'))
    throw badUrl(`has sslmode=${mode} with no authority of its own`, 'Add sslrootcert=FILE, or use verify-full.');
  const tls: ConnectionOptions = {
    ca,
    crl: ca && fileFor('sslcrl', keywords, home),
    cert: fileFor('sslcert', keywords, home),
    key: fileFor('sslkey', keywords, home),
    passphrase: keywords.sslpassword,
    minVersion: keywords.ssl_min_protocol_version as SecureVersion | undefined,
    maxVersion: keywords.ssl_max_protocol_version as SecureVersion | undefined,
    rejectUnauthorized: ca !== undefined || mode === 'verify-full',
    ...(mode === 'verify-full' ? {} : { checkServerIdentity: () => undefined }),
  };
  return { allow: [false as const, tls], prefer: [tls, false as const] }[mode] ?? [tls];
}
