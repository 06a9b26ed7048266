import type { ChannelName, OutboxRow } from '@farhand/db';
import type { JobKind } from '../../platform/jobs.ts';
import type { OrgContext } from '../../session/context.ts';

/** A channel gives up on one try after this long. */
export const SEND_DEADLINE_MS = 10_000;

/** `note` says what happened, for the recipient's owner to read. It holds no secret. */
export type Outcome =
  | { is: 'sent' | 'failed' | 'obsolete'; note?: string }
  /** It did not get through, and may later. `afterMs` is the wait that the other side asked for. */
  | { is: 'retry'; note?: string; afterMs?: number }
  /** Nothing was tried, since it is not to go yet. */
  | { is: 'postponed'; until: Date };

/** A way out of the server. `app/` lists them. */
export interface Channel {
  /** How many one recipient is sent at a time. With 1 they also keep their order, through retries too. */
  atOnce: number;
  /** The wait after each failure. After the last, it has failed. */
  retryDelaysMs: number[];
  /** Its rows keep their content once they are settled, so that they can be shown and sent again. */
  keepsContent?: boolean;
  /** Checks that the row is still to go, words it and sends it. A crash may make it run twice for one row. */
  send(ctx: OrgContext, row: OutboxRow): Promise<Outcome>;
}

/** Each channel has slots of its own, so that one which hangs holds up no other. A job's target is a row of the outbox. */
export const OUTBOX_JOBS: Record<ChannelName, JobKind> = {
  push: { name: 'push', slots: 100 },
  webhook: { name: 'webhook', slots: 400 },
  slack: { name: 'slack', slots: 100 },
  telegram: { name: 'telegram', slots: 100 },
};
