import { FairQueue } from '@farhand/db';
import { MAX_ORG_READ_BYTES_PER_SECOND } from '@farhand/protocol';

/** The operator reads as no user. */
export interface Reader {
  orgId: string;
  userId?: string;
}

const READS_AT_ONCE = 4;
const BYTES_PER_MS = MAX_ORG_READ_BYTES_PER_SECOND / READS_AT_ONCE / 1000;

const queues = new Map<string, FairQueue>();

/**
 * One thread parses, masks and writes every page, and relays terminals too. So an org's members share a few slots to
 * read from, and a slot stays taken for as long as its bytes take at the org's rate. Returns what frees the slot.
 */
export async function takeReadSlot(
  { orgId, userId = '' }: Reader,
  signal?: AbortSignal,
): Promise<(bytes: number) => void> {
  const queue = queues.get(orgId) ?? new FairQueue(READS_AT_ONCE);
  queues.set(orgId, queue);
  const release = await queue.take(userId, signal);
  const free = (): void => {
    release();
    if (queue.isUnused) queues.delete(orgId);
  };
  return (bytes) => {
    // Even the smallest read lets other work in before the next.
    if (bytes < BYTES_PER_MS) setImmediate(free);
    else setTimeout(free, bytes / BYTES_PER_MS);
  };
}
