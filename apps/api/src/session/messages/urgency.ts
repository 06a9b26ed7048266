import { findEngine } from '../../fleet/runners/engines.ts';
import type { LockedSession } from '../context.ts';

/** An agent with no terminal takes no message during a turn, so one that is urgent waits like any other. */
export async function takesMessagesInTurn({ tx, row }: LockedSession): Promise<boolean> {
  const { supports, installed } = await findEngine(tx, row.runnerId, row.engine);
  // Of an engine that was removed, nothing is known.
  return supports.terminal && installed;
}
