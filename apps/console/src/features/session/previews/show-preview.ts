import { client } from '../../../api/client.ts';

export function portOf(address: string): number {
  const { port, protocol } = new URL(address);
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

/** Leads a tab that the tap has opened to the preview of a `localhost` address. */
export async function showPreview(tab: Window, sessionId: string, address: string): Promise<void> {
  if (tab.closed) return;
  const port = portOf(address);
  const { pathname, search, hash } = new URL(address);
  // The page is untrusted, and must get no handle on the console.
  tab.opener = null;
  tab.document.title = `Opening port ${port}…`;
  tab.document.documentElement.style.colorScheme = getComputedStyle(document.documentElement).colorScheme;
  const body = { port, path: pathname + search + hash };
  const { url } = await client.call('POST /v1/sessions/{id}/previews', { id: sessionId, body });
  if (!tab.closed) tab.location.replace(url);
}
