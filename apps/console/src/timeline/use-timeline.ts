import { useSearch } from '@tanstack/react-router';
import { useEffect, useEffectEvent, useMemo } from 'react';
import { useStore } from '../api/store.ts';
import { Timeline, type TimelineState } from './timeline.ts';

/** Follows the timeline of the session or chat at `path` while the component is mounted, from the address's `at`. */
export function useTimeline(path: string): [Timeline, TimelineState] {
  const timeline = useMemo(() => new Timeline(path), [path]);
  const { at, text } = useSearch({ strict: false });
  // An address that loses its `at` leaves the reader where they are.
  const followFromEnd = useEffectEvent(() => at || timeline.follow());
  useEffect(() => {
    followFromEnd();
    return () => timeline.stop();
  }, [timeline]);
  useEffect(() => {
    if (at) timeline.follow({ at, text });
  }, [timeline, at, text]);
  return [timeline, useStore(timeline)];
}
