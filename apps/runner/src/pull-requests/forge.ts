import type { PullRequestTarget } from '@farhand/protocol';
import { z } from 'zod';
import type { Git } from '../git/git.ts';
import { type Environment, startChild } from '../os/child.ts';
import { remoteFor } from '../review/push.ts';
import { ForgeRefusal, Gh, NoForge } from './gh.ts';
import { forgeHost, parseRemote, type RemoteAddress } from './remote-address.ts';

const SSH_LIMIT_MS = 3000;

/** Where a branch's pull requests are. */
export interface Forge {
  gh: Gh;
  /** The API's path for the repository that takes them. */
  path: string;
  /** The branch as GitHub names it there: `owner:branch`. */
  head: string;
  target: PullRequestTarget;
}

type Hosted = { gh: Gh; name: string };

const Repository = z.object({
  full_name: z.string().regex(/^[\w.-]+\/[\w.-]+$/),
  fork: z.boolean().optional(),
  owner: z.object({ login: z.string() }),
});

/** Each as git rewrites it and as it is written, since `insteadOf` may stand for a forge, or lead away from one. */
async function addressesOf(git: Git, remote: string): Promise<RemoteAddress[]> {
  const urls = await Promise.all([
    git.find('remote', 'get-url', '--push', '--', remote),
    git.find('config', '--get', `remote.${remote}.pushurl`),
    git.find('remote', 'get-url', '--', remote),
    git.find('config', '--get', `remote.${remote}.url`),
  ]);
  return [...new Set(urls)].flatMap((url) => parseRemote(url ?? '') ?? []);
}

/** `ssh -G` only reads its settings. Without ssh, there are no aliases. */
async function hostBehindAlias(alias: string, cwd: string, env: Environment): Promise<string> {
  const child = startChild('ssh', ['-G', alias], { cwd, env, limitMs: SSH_LIMIT_MS });
  let settings = '';
  child.process.stdout.on('data', (text: Buffer) => {
    settings += text;
  });
  await child.exited.catch(() => null);
  return forgeHost(/^hostname (\w[\w.-]*)$/m.exec(settings)?.[1] ?? alias);
}

/** The remote's repository on a host that gh is signed in to, or else the hosts that were tried. */
async function findHosted(git: Git, env: Environment, remote: string): Promise<Hosted | string[]> {
  const tried: string[] = [];
  async function signedIn(host: string): Promise<Gh | undefined> {
    if (tried.includes(host)) return undefined;
    tried.push(host);
    const gh = new Gh(host, git.folder, env);
    return (await gh.isSignedIn()) ? gh : undefined;
  }
  for (const { host, name, isSsh } of await addressesOf(git, remote)) {
    if (!name) continue;
    const gh = (await signedIn(host)) ?? (isSsh && (await signedIn(await hostBehindAlias(host, git.folder, env))));
    if (gh) return { gh, name };
  }
  return tried;
}

function notSignedIn(remote: string, hosts: string[]): NoForge {
  const gain = 'to open pull requests and see their checks here';
  if (hosts.includes('github.com'))
    return new NoForge(`gh is not signed in to github.com. Run \`gh auth login\` on the machine ${gain}.`);
  const only = `Farhand opens pull requests and reads their checks only on GitHub, through \`gh\`, and ${remote} is`;
  const host = hosts.at(-1);
  if (!host) return new NoForge(`${only} not there.`);
  return new NoForge(
    `${only} on ${host}. If that is GitHub Enterprise, run \`gh auth login --hostname ${host}\` on the machine.`,
  );
}

/** It gives the name as GitHub now spells it, which a remote's URL need not. */
function readRepository({ gh, name }: Hosted): Promise<z.infer<typeof Repository>> {
  return gh.json(Repository, `repos/${name}`).catch((error: unknown) => {
    if (!(error instanceof ForgeRefusal && error.httpStatus === 404)) throw error;
    throw new NoForge(`gh's account cannot see ${gh.host}/${name}. Check \`gh auth status\` on the machine.`);
  });
}

/** The remote that takes a fork's pull requests: the one chosen with `gh repo set-default`, or else that of the base. */
async function parentRemote(git: Git, own: string, base: string): Promise<string | undefined> {
  const [chosen, followed, known] = await Promise.all([
    git.find('config', '--get-regexp', '^remote\\..*\\.gh-resolved$', '^base$'),
    git.find('config', '--get', `branch.${base}.remote`),
    git.text(['for-each-ref', '--format=%(refname)', 'refs/remotes/upstream/']),
  ]);
  if (chosen) return /^remote\.(.*)\.gh-resolved/.exec(chosen)?.[1];
  if (followed && followed !== own) return followed;
  // A base that only the fork has keeps the pull request in the fork.
  return !known || known.split('\n').includes(`refs/remotes/upstream/${base}`) ? 'upstream' : undefined;
}

/** Fails as `NoForge` where gh cannot serve. */
export async function findForge(git: Git, env: Environment, branch: string, base: string): Promise<Forge> {
  const remote = await remoteFor(git, branch);
  if (!remote) throw new NoForge('The checkout has no remote. Add one with `git remote add origin URL`.');
  const own = await findHosted(git, env, remote);
  if (Array.isArray(own)) throw notSignedIn(remote, own);
  const { gh } = own;
  const pushedTo = await readRepository(own);
  const other = pushedTo.fork ? await parentRemote(git, remote, base) : undefined;
  const parent = other && other !== remote ? await findHosted(git, env, other) : [];
  const { full_name } = Array.isArray(parent) || parent.gh.host !== gh.host ? pushedTo : await readRepository(parent);
  return {
    gh,
    path: `repos/${full_name}`,
    head: `${pushedTo.owner.login}:${branch}`,
    target: { repository: `${gh.host}/${full_name}`, base },
  };
}
