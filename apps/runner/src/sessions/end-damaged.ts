import { existsSync, writeFileSync } from 'node:fs';
import { endTree } from '../os/end-tree.ts';
import { unlessDiskFull } from '../os/files.ts';
import type { SessionFiles } from '../state/layout.ts';
import type { History } from './history.ts';

/**
 * Ends the processes of a session whose files are damaged, which would otherwise run on unseen. Its host follows its
 * engine. Returns whether there were any.
 */
export async function endDamaged(sessionId: string, files: SessionFiles, history: History): Promise<boolean> {
  // It had ended before the damage, so any process that it left was left on purpose.
  if (existsSync(files.synced)) return false;
  if (history.damagedFile === files.journal) unlessDiskFull(() => writeFileSync(files.damaged, ''));
  return endTree(history.program, sessionId);
}
