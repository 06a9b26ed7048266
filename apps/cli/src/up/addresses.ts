import { readServerConfig } from '@farhand/api';
import { Failure } from '@farhand/protocol';
import { removeWithBackup, writeWithBackup } from '@farhand/runner/state';
import { serverUrl } from '../client/address.ts';
import { savedAddress, serverPath } from '../server/files.ts';

export type Addresses = { publicUrl?: string; previewUrl?: string };

const ADDRESSES = [
  { key: 'publicUrl', flag: 'public-url', variable: 'FARHAND_PUBLIC_URL' },
  { key: 'previewUrl', flag: 'preview-url', variable: 'FARHAND_PREVIEW_URL' },
] as const;

/** The server's own rules, in the words of the flag. What it would refuse must not be remembered. */
function requireUsable({ publicUrl, previewUrl }: Addresses): void {
  try {
    readServerConfig({ ...process.env, FARHAND_PUBLIC_URL: publicUrl, FARHAND_PREVIEW_URL: previewUrl });
  } catch (error) {
    if (!(error instanceof Failure) || process.env.FARHAND_PREVIEW_URL?.trim()) throw error;
    throw new Failure(error.code, error.message.replaceAll('FARHAND_PREVIEW_URL', '--preview-url'));
  }
}

/** Each flag is remembered until it is given as `none`. Its variable overrides what is remembered. */
export function settleAddresses(home: string, typed: Addresses): Addresses {
  const settled: Addresses = {};
  for (const { key, flag, variable } of ADDRESSES) {
    const given = typed[key];
    if (given === undefined) settled[key] = process.env[variable]?.trim() || savedAddress(home, flag);
    else {
      settled[key] = given.trim().toLowerCase() === 'none' ? undefined : serverUrl(given);
      // A service reads the flag from where it is remembered, and a variable left in it would outrank that.
      delete process.env[variable];
    }
  }
  requireUsable(settled);
  for (const { key, flag } of ADDRESSES.filter(({ key }) => typed[key] !== undefined)) {
    const url = settled[key];
    if (url) writeWithBackup(serverPath(home, flag), url);
    else removeWithBackup(serverPath(home, flag));
  }
  return settled;
}
