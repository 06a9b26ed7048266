import type { KeyboardEvent, PointerEvent, ReactNode } from 'react';
import type { Layout } from './use-layout.ts';

const LEAST_PERCENT = 25;
const MAX_PERCENT = 80;
const KEY_STEPS_PERCENT: Record<string, number> = { ArrowLeft: -4, ArrowRight: 4 };

/** The edge between the timeline and the terminal, moved by dragging or with the arrow keys. */
export function Splitter({ layout: { share, resize } }: { layout: Layout }): ReactNode {
  const moveTo = (percent: number): void => resize(Math.min(Math.max(percent, LEAST_PERCENT), MAX_PERCENT));

  function onPointerMove({ currentTarget, pointerId, clientX }: PointerEvent): void {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, width } = (currentTarget.parentElement as HTMLElement).getBoundingClientRect();
    moveTo((100 * (clientX - left)) / width);
  }

  return (
    <hr
      className="splitter"
      tabIndex={0}
      aria-label="Width of the timeline"
      aria-orientation="vertical"
      aria-valuemin={LEAST_PERCENT}
      aria-valuemax={MAX_PERCENT}
      aria-valuenow={Math.round(share)}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={onPointerMove}
      onKeyDown={({ key }: KeyboardEvent) => moveTo(share + (KEY_STEPS_PERCENT[key] ?? 0))}
    />
  );
}
