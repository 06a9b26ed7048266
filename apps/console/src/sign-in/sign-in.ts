import { Failure } from '@farhand/protocol';
import { client, failedWith } from '../api/client.ts';
import { getAccount } from '../api/queries.ts';
import { queryClient } from '../api/query-client.ts';
import { show, shown } from '../api/shown.ts';
import { startOver } from './way-back.ts';

export function codeIn(link: string): string | null {
  return new URLSearchParams(link.split('#')[1]).get('code');
}

async function codeForToken(pasted: string): Promise<string> {
  const token = pasted.replace(/^bearer\s+/i, '');
  const headers = { authorization: `Bearer ${token}` };
  if (/^[\x21-\x7e]+$/.test(token)) return (await client.call('POST /v1/sign-in-links', { headers })).code;
  throw new Failure('invalid_request', 'That is neither an API token nor a sign-in link. Copy it again, whole.');
}

/** After a sign-in in this very window, which therefore shows that person from now on. */
export async function showWhoSignedIn({ keepOrg }: { keepOrg: boolean }): Promise<void> {
  const { user } = shown();
  if (user && user !== (await getAccount())?.user.id) {
    startOver(location.pathname.endsWith('/sign-in') ? 'inbox' : location.pathname);
    // This page is leaving, and must go nowhere else meanwhile.
    return new Promise(() => {});
  }
  if (!keepOrg) show({});
  await queryClient.resetQueries();
}

/** Takes a sign-in link or an API token. The token is traded for a cookie and never stored. */
export async function signIn(pasted: string): Promise<void> {
  const code = codeIn(pasted) ?? (await codeForToken(pasted));
  await client.call('POST /v1/sign-in', { body: { code } });
  await showWhoSignedIn({ keepOrg: false });
}

/** A used link, opened again in a browser that is still signed in, leads in all the same. */
export async function followLink(link: string): Promise<void> {
  try {
    await signIn(link);
  } catch (error) {
    if (!failedWith(error, 'unauthorized')) throw error;
    if (!(await getAccount())) throw error;
  }
}
