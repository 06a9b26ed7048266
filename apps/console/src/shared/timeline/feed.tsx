import './timeline.css';
import { ArrowDown } from 'lucide-react';
import { type MouseEvent, type ReactNode, useLayoutEffect, useRef } from 'react';
import { useStore } from '../../lib/store.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { HitEvent } from './row-frame.tsx';
import { ScrollKeeper } from './scroll-keeper.ts';
import { hasNewer, type Timeline } from './timeline.ts';

type Props = { timeline: Timeline; label: string; children: ReactNode };

/** Scrolls a timeline's rows. A reader at the end stays there, and one who scrolled back is left alone. */
export function Feed({ timeline, label, children }: Props): ReactNode {
  const state = useStore(timeline);
  const { events, error, atEnd, hit } = state;
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useRef<HTMLDivElement>(null);
  const keeper = useRef<ScrollKeeper>(null);

  useLayoutEffect(() => {
    const parts = [scroller.current, rows.current] as [HTMLElement, HTMLElement];
    keeper.current = new ScrollKeeper(timeline, ...parts);
    const observer = new ResizeObserver(keeper.current.settle);
    for (const part of parts) observer.observe(part);
    return () => observer.disconnect();
  }, [timeline]);

  useLayoutEffect(() => keeper.current?.settle());

  /** Whoever opens a fold wants to read it from its top, and not be carried past it to the end. */
  function holdStill({ target }: MouseEvent): void {
    if ((target as Element).closest('summary, [data-unfolds]')) timeline.setAtEnd(false);
  }

  function pager(words: string, load: () => Promise<void>): ReactNode {
    function onClick(): void {
      timeline.setAtEnd(false);
      void load();
    }
    return (
      <div className="feed-pager">
        <ErrorNote error={error} />
        <Button look="quiet" onClick={onClick}>
          {words}
        </Button>
      </div>
    );
  }

  return (
    <div className="feed">
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: keys on a summary arrive as clicks */}
      <div
        className="scroll"
        ref={scroller}
        onScroll={() => keeper.current?.settle()}
        onClick={holdStill}
        role="log"
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard
        tabIndex={0}
      >
        {!state.isCopy && (events?.[0]?.seq ?? 1) > 1 && pager('Show older', () => timeline.loadOlder())}
        <div className="feed-rows" ref={rows} data-hit={hit?.event.seq}>
          <HitEvent value={hit?.event}>{events ? children : <Pending error={error} />}</HitEvent>
        </div>
        {hasNewer(state) && pager('Show newer', () => timeline.loadNewer())}
      </div>
      {!atEnd && (
        <Button className="button feed-jump" icon={ArrowDown} onClick={() => timeline.jumpToEnd()}>
          Latest
        </Button>
      )}
    </div>
  );
}
