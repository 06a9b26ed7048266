import { Failure, type SignInLink } from '@farhand/protocol';
import { queryClient } from '../api/query-client.ts';
import { failedWith, request } from '../api/request.ts';

export function codeIn(link: string): string | null {
  return new URLSearchParams(link.split('#')[1]).get('code');
}

async function codeForToken(pasted: string): Promise<string> {
  const token = pasted.replace(/^bearer\s+/i, '');
  if (/^[\x21-\x7e]+$/.test(token)) return (await request<SignInLink>('POST', 'sign-in-links', { token })).code;
  throw new Failure('invalid_request', 'That is neither an API token nor a sign-in link. Copy it again, whole.');
}

/** Takes a sign-in link or an API token. The token is traded for a cookie and never stored. */
export async function signIn(pasted: string): Promise<void> {
  const code = codeIn(pasted) ?? (await codeForToken(pasted));
  await request('POST', 'sign-in', { body: { code } });
  await queryClient.resetQueries();
}

/** A used link, opened again in a browser that is still signed in, leads in all the same. */
export async function followLink(link: string): Promise<void> {
  try {
    await signIn(link);
  } catch (error) {
    if (!failedWith(error, 'unauthorized')) throw error;
    await request('GET', 'me').catch(() => Promise.reject(error));
  }
}
