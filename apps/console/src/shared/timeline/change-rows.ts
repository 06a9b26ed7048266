import type { Row } from './rows.ts';

/**
 * Puts each turn's changes at the end of that turn, however late they were counted. A turn that changed nothing gets no
 * row, and nor does one that lacks a checkpoint for the same reason as the turn before.
 */
export function placeChanges(rows: Row[]): Row[] {
  const ended = new Set<string>();
  const late = new Map<string, Row>();
  const dropped = new Set<Row>();
  let reason: string | undefined;
  for (const row of rows) {
    const { type, data } = row.event;
    if (type === 'turn.ended') ended.add(data.turnId);
    if (type !== 'turn.changes') continue;
    const missing = data.totals ? undefined : (data.missing ?? '');
    const isNews = data.totals ? data.totals.files > 0 : missing !== reason;
    reason = missing;
    if (isNews && ended.has(data.turnId)) late.set(data.turnId, row);
    if (!isNews || ended.has(data.turnId)) dropped.add(row);
  }
  return rows.flatMap((row) => {
    if (dropped.has(row)) return [];
    const changes = row.event.type === 'turn.ended' && late.get(row.event.data.turnId);
    return changes ? [changes, row] : row;
  });
}
