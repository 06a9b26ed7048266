import { Failure } from '@farhand/protocol';
import { client, failedWith } from '../../api/client.ts';
import { getAccount } from '../../api/queries.ts';
import { queryClient } from '../../api/query-client.ts';
import { resetWindow, setWindowIdentity, windowIdentity } from '../../api/window-identity.ts';
import { forgettingCopies } from '../../shared/copies/copies.ts';

export function codeIn(link: string): string | null {
  return new URLSearchParams(link.split('#')[1]).get('code');
}

async function codeForToken(pasted: string): Promise<string> {
  const token = pasted.replace(/^bearer\s+/i, '');
  const headers = { authorization: `Bearer ${token}` };
  if (/^[\x21-\x7e]+$/.test(token)) return (await client.call('POST /v1/sign-in-links', { headers })).code;
  throw new Failure('invalid_request', 'That is neither an API token nor a sign-in link. Copy it again, whole.');
}

/** Call after a sign-in in this window, which acts as that person from then on. */
export async function switchToSignedInUser({ keepOrg }: { keepOrg: boolean }): Promise<void> {
  const { user } = windowIdentity();
  if (user && user !== (await getAccount())?.user.id) {
    resetWindow(location.pathname.endsWith('/sign-in') ? 'inbox' : location.pathname);
    // This page is leaving, and must go nowhere else meanwhile.
    return new Promise(() => {});
  }
  if (!keepOrg) setWindowIdentity({});
  await queryClient.resetQueries();
}

/** Takes a sign-in link or an API token. The token is traded for a cookie and never stored. */
export async function signIn(pasted: string): Promise<void> {
  const code = codeIn(pasted) ?? (await codeForToken(pasted));
  await forgettingCopies(() => client.call('POST /v1/sign-in', { body: { code } }));
  await switchToSignedInUser({ keepOrg: false });
}

/** A link that was already used is no error if the browser is still signed in. */
export async function followLink(link: string): Promise<void> {
  try {
    await signIn(link);
  } catch (error) {
    if (!failedWith(error, 'unauthorized')) throw error;
    if (!(await getAccount())) throw error;
  }
}
