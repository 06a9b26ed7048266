import { isDeepStrictEqual } from 'node:util';
import { Failure, type Params, type PULL_REQUEST_METHODS, type Result } from '@farhand/protocol';
import { isAncestor } from '../git/base-branch.ts';
import type { Git } from '../git/git.ts';
import { requirePush, unpushed } from '../review/push.ts';
import type { Machine } from '../state/machine.ts';
import { asValue } from './as-value.ts';
import { listPulls, openAmong, Pull } from './find.ts';
import { type Forge, findForge } from './forge.ts';
import { ForgeRefusal, NoForge } from './gh.ts';
import { branchAndBase, describeBriefly, describePull } from './read.ts';

type Request = Params<typeof PULL_REQUEST_METHODS, 'pullRequest.open'>;
type Outcome = Result<typeof PULL_REQUEST_METHODS, 'pullRequest.open'>;

const NOT_DONE = 'No pull request was opened.';

/** Holds a request's id and the branch's last pull request before it, so that a repeat knows its own after a crash. */
const requestSetting = (branch: string): string => `branch.${branch}.farhand-request`;

async function openedBy(git: Git, branch: string, id: string, pulls: Pull[]): Promise<Pull | undefined> {
  const [lastId, numberBefore] = (await git.find('config', '--get', requestSetting(branch)))?.split(' ') ?? [];
  return lastId === id ? pulls.findLast(({ number }) => number > Number(numberBefore)) : undefined;
}

/** The pull request exists, even if its checks then cannot be read. */
async function found(forge: Forge, pull: Pull, openedByThisRequest: boolean): Promise<Outcome> {
  const described = await describePull(forge, pull).catch(asValue(Failure));
  const pullRequest = described instanceof Failure ? describeBriefly(forge, pull, described.message) : described;
  return { pullRequest, openedByThisRequest };
}

async function create(
  git: Git,
  branch: string,
  forge: Forge,
  { title, body, draft = false }: Request,
): Promise<Outcome> {
  const { gh, path, head, target } = forge;
  const wanted = { title, body, draft, head, base: target.base };
  const made = await gh.json(Pull, `${path}/pulls`, wanted).catch(asValue(Failure));
  if (!(made instanceof Failure)) return found(forge, made, true);
  // The agent may have opened one meanwhile. Unless GitHub refused, this request may have, and only the answer is lost.
  const wasRefused = made instanceof NoForge || (made instanceof ForgeRefusal && made.httpStatus < 500);
  if (wasRefused) await git.find('config', '--unset', requestSetting(branch));
  const pulls = await listPulls(forge).catch(asValue(Failure));
  const other = pulls instanceof Failure ? undefined : openAmong(pulls, forge);
  if (other) return found(forge, other, !wasRefused);
  if (wasRefused) throw new Failure('conflict', `${NOT_DONE} ${made.message}`);
  return { unconfirmed: made.message };
}

/** Opens the branch's pull request, or gives the one that it has. Where gh cannot, a push still brings the forge's link. */
export async function openPullRequest({ home, env }: Machine, git: Git, request: Request): Promise<Outcome> {
  const { id, shown, pushed } = request;
  const { branch, base } = await branchAndBase(home, git);
  if (branch !== (pushed ?? shown?.branch ?? branch))
    throw new Failure('conflict', `${NOT_DONE} The checkout has moved to ${branch}. Look at the changes again.`);
  const forge = await findForge(git, env, branch, base.name).catch(asValue(NoForge));
  const pulls = forge instanceof NoForge ? [] : await listPulls(forge);
  if (!(forge instanceof NoForge)) {
    const own = await openedBy(git, branch, id, pulls);
    const existing = own ?? openAmong(pulls, forge);
    if (existing) return found(forge, existing, existing === own);
    if (shown?.target && !isDeepStrictEqual(shown.target, forge.target))
      throw new Failure('conflict', `${NOT_DONE} It would now go into ${base.name} of ${forge.target.repository}.`);
  }

  // A commit that is made after the push stays on the machine, and so changes nothing that was shown.
  const push = await requirePush(git, pushed ? undefined : shown);
  if (await isAncestor(git, push.head, base.upstream?.commit ?? base.local ?? push.head))
    throw new Failure('conflict', `${NOT_DONE} ${branch} has no commit that ${base.name} lacks. Commit first.`);
  const { isNew, ahead, link } = (await unpushed(home, git, branch, push.head)) ?? {};
  if (!pushed && (isNew || ahead)) return { pushFirst: push };

  if (forge instanceof NoForge) {
    const instead = link ? `Open it at ${link}` : "Open it on the forge's own site.";
    throw new Failure(
      'conflict',
      `${branch} is pushed, but Farhand cannot open its pull request. ${forge.message} ${instead}`,
    );
  }
  await git.run(['config', requestSetting(branch), `${id} ${pulls[0]?.number ?? 0}`]);
  return create(git, branch, forge, request);
}
