import { Failure } from '@farhand/protocol';
import type { Pairing } from '@farhand/runner/state';

import { oneLine } from '../terminal/print.ts';
import { Client } from './client.ts';

/** The server that is being left may be gone for good. */
const DEADLINE_MS = 10_000;

/** Revokes what a pairing had and its replacement, if any, does not. Returns whether the server was told. */
export async function unpair(old: Pairing, replacement?: { runnerId: string; tokenId: string }): Promise<boolean> {
  const client = new Client(old, DEADLINE_MS);
  const isKept = old.runnerId === replacement?.runnerId;
  try {
    if (!isKept) await client.call('DELETE /v1/runners/{id}', { id: old.runnerId });
    // The token has gone already, unless it is one from 0.1 that the server could not tie to its machine.
    if (old.ownTokenId && old.ownTokenId !== replacement?.tokenId)
      await client.call('DELETE /v1/tokens/{id}', { id: old.ownTokenId }).catch(unlessGone);
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // A new login most often follows a revoke, and then the server already knows.
    if (isKept || (replacement && error.code === 'unauthorized')) return false;
    const remedy = `If its console still lists ${old.name} as paired, revoke it there.`;
    const cause = error.code === 'unauthorized' ? "It no longer accepts this machine's token." : error.message;
    console.error(oneLine(`${old.url} was not told. ${remedy} ${cause}`));
    return false;
  }
}

function unlessGone(error: unknown): void {
  if (!(error instanceof Failure && error.code === 'unauthorized')) throw error;
}
