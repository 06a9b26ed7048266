import { isLoopback } from '@farhand/runner/network';
import { DamagedFileFailure, readWithBackup, removeWithBackup, writeWithBackup } from '@farhand/runner/state';
import { serverUrl } from '../client/address.ts';
import { serverPath } from '../server/files.ts';

export function savedPublicUrl(home: string): string | undefined {
  const path = serverPath(home, 'public-url');
  const url = readWithBackup(path)?.trim();
  if (url === undefined || (URL.canParse(url) && !url.includes('\0'))) return url;
  throw new DamagedFileFailure({ path, remedy: 'Run `farhand up --public-url ADDRESS`, or delete the file.' });
}

/** `--public-url` is remembered until it is given as `none`. FARHAND_PUBLIC_URL overrides what is remembered. */
export function settlePublicUrl(home: string, typed: string | undefined): string | undefined {
  const file = serverPath(home, 'public-url');
  if (typed === undefined) return process.env.FARHAND_PUBLIC_URL?.trim() || savedPublicUrl(home);
  const url = typed.trim().toLowerCase() === 'none' ? undefined : serverUrl(typed);
  if (url) writeWithBackup(file, url);
  else removeWithBackup(file);
  return url;
}

/** How to let a phone in, if it cannot open `link`. */
export function deviceAdvice(link: string): string[] {
  if (!isLoopback(link)) return [];
  const { origin } = new URL(link);
  return [
    'Only this machine can open that. For a phone, get an HTTPS address with either of',
    `  tailscale serve --bg ${origin}`,
    `  cloudflared tunnel --url ${origin}`,
    'and restart with `farhand up --public-url ADDRESS`.',
  ];
}
