import { Failure } from '@farhand/protocol';
import type { Git, GitRefusal } from '../git/git.ts';
import { withoutSecretsOf } from '../git/remote-secrets.ts';

/** What git or ssh prints, and its cause in our words. Neither translates these. */
const CAUSES: [RegExp, string][] = [
  [
    /HOST IDENTIFICATION HAS CHANGED/,
    "The remote's SSH host key is not the one that the machine knows. Find out why before you trust it.",
  ],
  [
    /Host key verification failed/,
    "The machine does not know the remote's SSH host key. Push once in a terminal there, and check the key.",
  ],
  [
    /Permission denied \(.*publickey/,
    "The remote accepted none of the machine's SSH keys. Farhand cannot ask for a passphrase, so add a key that has one to the runner's SSH agent with `ssh-add`.",
  ],
  [
    /terminal prompts disabled/,
    'The remote wants a password, and Farhand cannot ask for one. Set up a git credential helper on the machine.',
  ],
  [
    /\[rejected] \((stale info|fetch first)\)/,
    "The remote's branch has changed since the machine last fetched it. Bring that in with `git pull` first.",
  ],
  [
    /\[rejected] \(non-fast-forward\)/,
    "The remote's branch has commits that this one lacks, and the push was not forced.",
  ],
];

export async function explainRefusedPush(
  git: Git,
  { branch, remote }: { branch: string; remote: string },
  { message }: GitRefusal,
): Promise<Failure> {
  const cause = CAUSES.find(([printed]) => printed.test(message))?.[1];
  const words = await withoutSecretsOf(git, remote, message);
  return new Failure('conflict', [`${branch} was not pushed.`, cause, `Git said:\n${words}`].filter(Boolean).join(' '));
}
