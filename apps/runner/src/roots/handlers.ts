import { setTimeout as sleep } from 'node:timers/promises';
import type { Clone, Handlers, ROOT_METHODS } from '@farhand/protocol';
import type { Machine } from '../state/machine.ts';
import { addCheckout } from './checkouts.ts';
import type { Clones } from './clones.ts';
import { findCheckouts } from './find-checkouts.ts';

/** A wrong URL has usually failed by then, and a small repo is there. */
const CLONE_WAIT_MS = 2000;

export function rootHandlers(
  machine: Machine,
  clones: Clones,
  sendInventory: () => Promise<void>,
): Handlers<typeof ROOT_METHODS> {
  return {
    'checkouts.list': () => findCheckouts(machine.home),

    async 'checkouts.add'(request) {
      const added = await addCheckout(machine, request);
      await sendInventory();
      return added;
    },

    async 'clone.start'(request) {
      clones.start(request);
      await Promise.race([clones.ended(request.id), sleep(CLONE_WAIT_MS, undefined, { ref: false })]);
      const clone = clones.find(request.id) as Clone;
      await sendInventory();
      return clone;
    },

    async 'clone.dismiss'({ id }) {
      await clones.dismiss(id);
      await sendInventory();
      return {};
    },
  };
}
