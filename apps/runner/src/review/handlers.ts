import type { Handlers, REVIEW_METHODS, SessionFolder } from '@farhand/protocol';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { fingerprintOf } from '../git/fingerprint.ts';
import type { Git } from '../git/git.ts';
import { positionOf } from '../git/position.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { findCheckout, NotACheckout } from './checkout.ts';
import { commitFiles } from './commit.ts';
import { readDiff } from './diff.ts';
import { mergedEarlier, mergeIntoBase, updateFromBase } from './merge.ts';
import { pushBranch } from './push.ts';
import { findStore } from './session-folder.ts';
import { readStanding } from './standing.ts';
import { planRestore, restoredEarlier, restoreFiles } from './undo.ts';
import { GitWrites } from './writes.ts';

/** Shared by all links, so that a request which is repeated after a reconnect joins the write that it started. */
const writes = new GitWrites();

const keyOf = ({ sessionId }: SessionFolder, request: string): string => `${request} ${sessionId}`;

export function reviewHandlers(
  registry: SessionRegistry,
  onFilesChanged: (folder: SessionFolder) => void,
): Handlers<typeof REVIEW_METHODS> {
  /** `lock` names what it must have to itself, if that is more than the checkout. */
  function write<Value>(
    folder: SessionFolder,
    request: string,
    work: (store: CheckpointStore) => Promise<Value>,
    lock?: (git: Git) => Promise<string>,
  ): Promise<Value> {
    return writes.once(keyOf(folder, request), async () => {
      const { git, top, store } = await findStore(registry, folder);
      return writes.inTurn((await lock?.(git)) ?? top, () => work(store).finally(() => onFilesChanged(folder)));
    });
  }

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

    'review.commit': (params) => write(params, `commit ${params.id}`, (store) => commitFiles(store, params)),

    async 'review.planRestore'({ target, ...folder }) {
      const { store } = await findStore(registry, folder);
      return planRestore({ registry, sessionId: folder.sessionId, store }, target);
    },

    'review.restore': ({ request, ...folder }) =>
      write(folder, `restore ${request.id}`, (store) =>
        restoreFiles({ registry, sessionId: folder.sessionId, store }, request),
      ),

    'review.standing': async (params) => readStanding(registry.machine.home, (await findStore(registry, params)).store),

    'review.update': (params) =>
      write(params, `update ${params.id}`, (store) => updateFromBase(registry, store, params)),

    // Two worktrees that land at once must take turns.
    'review.merge': (params) =>
      write(
        params,
        `merge ${params.id}`,
        (store) => mergeIntoBase(registry, store, params),
        (git) => git.text(['rev-parse', '--path-format=absolute', '--git-common-dir']),
      ),

    async 'review.outcome'({ kind, id, ...folder }) {
      writes.requireEnded(keyOf(folder, `${kind} ${id}`));
      const { store } = await findStore(registry, folder);
      return kind === 'restore' ? { restored: restoredEarlier(store, id) } : { merged: await mergedEarlier(store, id) };
    },

    async 'review.push'(params) {
      const { git, top } = await findCheckout(registry, params);
      const wanted = JSON.stringify([params.shown ?? (await positionOf(git)), params.lease]);
      return writes.run(top, `push ${top} ${wanted}`, () => pushBranch(registry.machine.home, git, params));
    },
  };
}
