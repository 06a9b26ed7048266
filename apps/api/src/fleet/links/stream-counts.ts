import { MAX_MACHINE_STREAMS } from '@farhand/protocol';
import type { OpenedStream } from '@farhand/protocol/streams';
import { TryLater } from '../../platform/rate-limits.ts';

export interface StreamOwner {
  orgId: string;
  runnerId: string;
}

/** Each stream may hold its whole credit in this node's memory, so a machine and an org get only so many. */
export class StreamCounts {
  /** By the id of a runner or an org. */
  readonly #open = new Map<string, number>();

  async hold({ orgId, runnerId }: StreamOwner, open: () => Promise<OpenedStream>): Promise<OpenedStream> {
    this.#requireRoom(runnerId, MAX_MACHINE_STREAMS.runner, 'machine');
    this.#requireRoom(orgId, MAX_MACHINE_STREAMS.org, 'org');
    const count = (change: number): void => {
      for (const id of [orgId, runnerId]) {
        const total = (this.#open.get(id) ?? 0) + change;
        if (total > 0) this.#open.set(id, total);
        else this.#open.delete(id);
      }
    };
    count(1);
    const opened = await open().catch((error: unknown) => {
      count(-1);
      throw error;
    });
    if (opened.bytes.closed) count(-1);
    else opened.bytes.once('close', () => count(-1));
    return opened;
  }

  #requireRoom(id: string, limit: number, holder: string): void {
    if ((this.#open.get(id) ?? 0) < limit) return;
    const what = `${limit} downloads and connections at once for one ${holder}`;
    throw new TryLater(`That is over the limit of ${what}. Try again when some have ended.`, 1);
  }
}
