import type { Row } from './rows.ts';

/** A restore whose answer was lost may be recorded after turns that followed it. */
export function placeRestores(rows: Row[]): Row[] {
  const placed: Row[] = [];
  for (const row of rows) {
    const { type, at } = row.event;
    const next =
      type === 'files.restored' ? placed.findIndex(({ event }) => event.type === 'turn.started' && event.at > at) : -1;
    placed.splice(next < 0 ? placed.length : next, 0, row);
  }
  return placed;
}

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
