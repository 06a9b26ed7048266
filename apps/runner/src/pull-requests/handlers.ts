import type { Handlers, PULL_REQUEST_METHODS, PullRequestFacts } from '@farhand/protocol';
import { Git } from '../git/git.ts';
import { findCheckout } from '../review/checkout.ts';
import { GitWrites } from '../review/writes.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { requireRepo } from '../workspaces/repos.ts';
import { asValue } from './as-value.ts';
import { NoForge } from './gh.ts';
import { openPullRequest } from './open.ts';
import { branchAndBase, readFacts, readPullRequest } from './read.ts';

/** One at a time in each checkout, so that two requests open one pull request. */
const openings = new GitWrites();

async function unlessNoForge(read: Promise<PullRequestFacts | null>): Promise<{ facts: PullRequestFacts | null }> {
  const facts = await read.catch(asValue(NoForge));
  return { facts: facts instanceof NoForge ? null : facts };
}

export function pullRequestHandlers(registry: SessionRegistry): Handlers<typeof PULL_REQUEST_METHODS> {
  const { machine } = registry;
  return {
    'pullRequest.read': async (params) => readPullRequest(machine, (await findCheckout(registry, params)).git),

    async 'pullRequest.look'(params) {
      const { git } = await findCheckout(registry, params);
      const branches = branchAndBase(machine.home, git);
      return unlessNoForge(branches.then(({ branch, base }) => readFacts(git, machine.env, branch, base.name)));
    },

    'pullRequest.refresh'({ repoPath, branch, base }) {
      const git = new Git(requireRepo(machine.home, repoPath).path, machine.env);
      return unlessNoForge(readFacts(git, machine.env, branch, base));
    },

    async 'pullRequest.open'(params) {
      const { git, top } = await findCheckout(registry, params);
      return openings.run(top, `${top} ${params.id} ${params.pushed}`, () => openPullRequest(machine, git, params));
    },
  };
}
