import { readSaved, save } from '../ui/saved.ts';

const KEY = 'after-sign-in';

/** Single sign-on leaves the console, and comes back to its root. `href` is where the person was. */
export function rememberWayBack(href: string): void {
  save('sessionStorage', KEY, href);
}

export function takeWayBack(): string | null {
  const href = readSaved<string | null>('sessionStorage', KEY, null);
  save('sessionStorage', KEY, null);
  return href;
}

/** Loading the page afresh leaves nothing of another org in memory. */
export function startOver(): void {
  location.assign(new URL('inbox', document.baseURI));
}
