import { readSaved, save } from '../lib/storage.ts';

/** The org and the person that this window shows. All windows share one cookie, so every request names them. */
type WindowIdentity = { org?: string; user?: string };

const KEY = 'shown';
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

let current: WindowIdentity = {};

export function windowIdentity(): WindowIdentity {
  return current;
}

/** Kept through a reload, for this window only. */
export function setWindowIdentity(next: WindowIdentity): void {
  current = next;
  save('sessionStorage', KEY, next);
}

/** A link that is about to be opened in a new tab, or copied, takes this window's org along. */
function nameOrgInLink({ target }: Event): void {
  const link = target instanceof Element ? target.closest('a') : null;
  if (!current.org || !link?.href.startsWith(new URL('.', document.baseURI).href)) return;
  const url = new URL(link.href);
  if (url.searchParams.has('org') || link.getAttribute('href')?.startsWith('#')) return;
  url.searchParams.set('org', current.org);
  link.href = url.href;
}

/** Before the first request. An `?org=` in the address replaces the saved org, and is then removed from it. */
export function restoreWindowIdentity(): void {
  const url = new URL(location.href);
  const org = url.searchParams.get('org') ?? '';
  setWindowIdentity({ ...readSaved<WindowIdentity>('sessionStorage', KEY, {}), ...(UUID.test(org) && { org }) });
  if (org) {
    url.searchParams.delete('org');
    history.replaceState(history.state, '', url);
  }
  // The Back button can bring this page out of memory after the window has been in another org.
  addEventListener('pageshow', () => setWindowIdentity(current));
  for (const type of ['pointerdown', 'focusin']) addEventListener(type, nameOrgInLink, true);
}

/** The address of a page in that org. Loading it afresh leaves nothing of another org in memory. */
export function urlInOrg(orgId: string, page = 'inbox'): URL {
  const url = new URL(page, document.baseURI);
  url.searchParams.set('org', orgId);
  return url;
}

/** Loads a page as whoever is signed in now. Nothing that this window kept passes to them. */
export function resetWindow(page: string | URL = 'inbox'): void {
  sessionStorage.clear();
  location.assign(new URL(page, document.baseURI));
}
