import { readFileSync, rmSync } from 'node:fs';
import { isLoopback } from '@farhand/runner/network';
import { ifPresent, replaceFile } from '@farhand/runner/state';
import { serverUrl } from '../client/address.ts';
import { serverPath } from '../server/files.ts';

/** `--public-url` is remembered until it is given as `none`. FARHAND_PUBLIC_URL overrides what is remembered. */
export function settlePublicUrl(home: string, typed: string | undefined): string | undefined {
  const file = serverPath(home, 'public-url');
  if (typed === undefined)
    return process.env.FARHAND_PUBLIC_URL?.trim() || ifPresent(() => readFileSync(file, 'utf8').trim());
  const url = typed.trim().toLowerCase() === 'none' ? undefined : serverUrl(typed);
  if (url) replaceFile(file, url);
  else rmSync(file, { force: true });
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
