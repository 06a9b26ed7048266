import type { Row } from './rows.ts';

/** Ties each reversal to the restore that it goes back to, and marks the restores whose effect is reversed by now. */
export function linkRestores(rows: Row[]): Row[] {
  const byUndo = new Map<string | undefined, Row>();
  const isReversed = new Map<unknown, boolean>();
  for (const row of rows) {
    const { event } = row;
    if (event.type !== 'files.restored') continue;
    const earlier = event.data.target === 'checkpoint' ? byUndo.get(event.data.targetId)?.restore : undefined;
    row.restore = { first: earlier?.first ?? event, isReversal: earlier?.isReversal === false };
    byUndo.set(event.data.undo, row);
    if (!earlier || !event.data.partial) isReversed.set(row.restore.first, row.restore.isReversal);
  }
  for (const row of byUndo.values()) {
    const { first, isReversal } = row.restore ?? {};
    const isPart = row.event !== first && row.event.type === 'files.restored' && row.event.data.partial;
    if (!isPart && isReversal !== isReversed.get(first)) row.fate = 'reversed';
  }
  return rows;
}
