import { MASK } from '@farhand/protocol';
import type { Git } from './git.ts';

/** A shorter one could be any word of the message. */
const MIN_SECRET_LENGTH = 6;

/** Masks the passwords and tokens of the remote's addresses. The remote, or a hook, may print one in any form. */
export async function withoutSecretsOf(git: Git, remote: string, message: string): Promise<string> {
  const addresses = await Promise.all(
    [[], ['--push']].map((flags) => git.find('remote', 'get-url', ...flags, '--all', '--', remote)),
  );
  return [...addresses.join('\n').matchAll(/^https?:\/\/(?:[^:\n]*:)?(.+)@/gim)]
    .map(([, secret = '']) => secret)
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .reduce((text, secret) => text.replaceAll(secret, MASK), message);
}
