import { readSaved, save } from '../../lib/storage.ts';

const KEY = 'after-sign-in';

/** Single sign-on leaves the console, and comes back to its root. `href` is where the person was. */
export function saveReturnAddress(href: string): void {
  save('sessionStorage', KEY, href);
}

export function takeReturnAddress(): string | null {
  const href = readSaved<string | null>('sessionStorage', KEY, null);
  save('sessionStorage', KEY, null);
  return href;
}
