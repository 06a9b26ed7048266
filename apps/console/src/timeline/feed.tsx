import './timeline.css';
import { ArrowDown } from 'lucide-react';
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { useStore } from '../api/store.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { Pending } from '../ui/empty.tsx';
import type { Timeline } from './timeline.ts';

const NEAR_END_PX = 32;
const NEAR_START_PX = 200;

type Props = { timeline: Timeline; label: string; children: ReactNode };

/** Scrolls a timeline's rows. A reader at the end stays there, and one who scrolled back is left alone. */
export function Feed({ timeline, label, children }: Props): ReactNode {
  const { events, error } = useStore(timeline);
  const scroller = useRef<HTMLDivElement>(null);
  const last = useRef({ top: 0, height: 0, first: 0 });
  const [atEnd, setAtEnd] = useState(true);
  const first = events?.[0]?.seq ?? 1;

  // Older rows have come in above: move by as much, so that the reader's rows stand still.
  useLayoutEffect(() => {
    const box = scroller.current as HTMLDivElement;
    if (first < last.current.first) box.scrollTop += box.scrollHeight - last.current.height;
    last.current.first = first;
    last.current.height = box.scrollHeight;
  });

  useEffect(() => {
    const box = scroller.current as HTMLDivElement;
    const observer = new ResizeObserver(() => {
      if (timeline.readerAtEnd) box.scrollTop = box.scrollHeight;
      last.current.height = box.scrollHeight;
    });
    for (const element of [box, ...box.children]) observer.observe(element);
    return () => observer.disconnect();
  }, [timeline]);

  function pin(pinned: boolean): void {
    timeline.readerAtEnd = pinned;
    setAtEnd(pinned);
  }

  function onScroll(): void {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current as HTMLDivElement;
    // Growth also moves the end away, so only a move upwards means that the reader has left it.
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) pin(true);
    else if (scrollTop < last.current.top) pin(false);
    last.current.top = scrollTop;
    if (scrollTop < NEAR_START_PX && !timeline.readerAtEnd) void timeline.loadOlder();
  }

  function jump(): void {
    pin(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  return (
    <div className="feed">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
      <div className="scroll" ref={scroller} onScroll={onScroll} role="log" aria-label={label} tabIndex={0}>
        <div className="feed-rows">
          {first > 1 && (
            <Button look="quiet" onClick={() => timeline.loadOlder()}>
              Show older
            </Button>
          )}
          {events && <ErrorNote error={error} />}
          {events ? children : <Pending error={error} />}
        </div>
      </div>
      {!atEnd && (
        <Button className="button feed-jump" icon={ArrowDown} onClick={jump}>
          Latest
        </Button>
      )}
    </div>
  );
}
