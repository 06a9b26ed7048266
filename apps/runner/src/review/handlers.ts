import type { Handlers, REVIEW_METHODS } from '@farhand/protocol';
import { fingerprintOf } from '../git/fingerprint.ts';
import { positionOf } from '../git/position.ts';
import type { Fleet } from '../sessions/registry.ts';
import { findCheckout, NotACheckout } from './checkout.ts';
import { commitFiles } from './commit.ts';
import { readDiff } from './diff.ts';
import { pushBranch } from './push.ts';
import { Writes } from './writes.ts';

/** They outlive a link, so that a request which is repeated on the next one finds its own. */
const writes = new Writes();

export function reviewHandlers(fleet: Fleet): Handlers<typeof REVIEW_METHODS> {
  return {
    'review.diff': (params) => readDiff(fleet, params),

    async 'review.fingerprint'(params) {
      try {
        return { fingerprint: await fingerprintOf((await findCheckout(fleet, params)).git) };
      } catch (error) {
        if (error instanceof NotACheckout) return { fingerprint: null };
        throw error;
      }
    },

    async 'review.commit'(params) {
      const { git, top } = await findCheckout(fleet, params);
      return writes.run(top, `commit ${top} ${params.id}`, () => commitFiles(git, params));
    },

    async 'review.push'(params) {
      const { git, top } = await findCheckout(fleet, params);
      const wanted = JSON.stringify(params.shown ?? (await positionOf(git)));
      return writes.run(top, `push ${top} ${wanted}`, () => pushBranch(git, params));
    },
  };
}
