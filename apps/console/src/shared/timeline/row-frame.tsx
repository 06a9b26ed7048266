import type { TimelineEvent } from '@farhand/protocol';
import { createContext, type ReactNode, use } from 'react';
import { originOf, type Row } from './rows.ts';

/** The event that a search led to. */
export const HitEvent = createContext<TimelineEvent | undefined>(undefined);
/** Whether that is in the nearest row, or in a row nested in it. */
export const HoldsHit = createContext(false);

function draws({ event, result, marker, covers }: Row, hit: TimelineEvent): boolean {
  if (covers?.includes(hit.seq)) return true;
  if (event.type === 'ask.state' && hit.type === 'ask.state') return !marker && event.data.id === hit.data.id;
  return !marker && (event.seq === hit.seq || result?.seq === hit.seq);
}

function holds(row: Row, hit: TimelineEvent): boolean {
  return draws(row, hit) || Boolean(row.nested?.some((inner) => holds(inner, hit)));
}

export function RowFrame({ row, children }: { row: Row; children: ReactNode }): ReactNode {
  const hit = use(HitEvent);
  return (
    <div
      className="event"
      data-imported={originOf(row.event).imported ? '' : undefined}
      aria-current={(hit && draws(row, hit)) || undefined}
    >
      <HoldsHit value={hit !== undefined && holds(row, hit)}>{children}</HoldsHit>
    </div>
  );
}
