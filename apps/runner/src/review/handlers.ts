import type { Handlers, REVIEW_METHODS } from '@farhand/protocol';
import { fingerprintOf } from '../git/fingerprint.ts';
import { positionOf } from '../git/position.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { findCheckout, NotACheckout } from './checkout.ts';
import { commitFiles } from './commit.ts';
import { readDiff } from './diff.ts';
import { pushBranch } from './push.ts';
import { GitWrites } from './writes.ts';

/** Shared by all links, so that a request which is repeated after a reconnect joins the write that it started. */
const writes = new GitWrites();

export function reviewHandlers(registry: SessionRegistry): Handlers<typeof REVIEW_METHODS> {
  return {
    'review.diff': (params) => readDiff(registry, params),

    async 'review.fingerprint'(params) {
      try {
        return { fingerprint: await fingerprintOf((await findCheckout(registry, params)).git) };
      } catch (error) {
        if (error instanceof NotACheckout) return { fingerprint: null };
        throw error;
      }
    },

    async 'review.commit'(params) {
      const { git, top } = await findCheckout(registry, params);
      return writes.run(top, `commit ${top} ${params.id}`, () => commitFiles(git, params));
    },

    async 'review.push'(params) {
      const { git, top } = await findCheckout(registry, params);
      const wanted = JSON.stringify([params.shown ?? (await positionOf(git)), params.lease]);
      return writes.run(top, `push ${top} ${wanted}`, () => pushBranch(registry.machine.home, git, params));
    },
  };
}
