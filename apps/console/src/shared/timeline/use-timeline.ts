import { useSearch } from '@tanstack/react-router';
import { useEffect, useEffectEvent, useMemo } from 'react';
import type { TimelineOwner } from '../../api/client.ts';
import { useStore } from '../../lib/store.ts';
import { Timeline, type TimelineState } from './timeline.ts';

/** Follows the timeline of a session or a chat while the component is mounted, from the address's `at`. */
export function useTimeline({ kind, id }: TimelineOwner): [Timeline, TimelineState] {
  const timeline = useMemo(() => new Timeline({ kind, id }), [kind, id]);
  const { at, text } = useSearch({ strict: false });
  // An address that loses its `at` leaves the reader where they are.
  const followFromEnd = useEffectEvent(() => at || timeline.follow());
  useEffect(() => {
    followFromEnd();
    return () => timeline.stop();
  }, [timeline]);
  useEffect(() => {
    if (at) void timeline.follow({ at, text });
  }, [timeline, at, text]);
  return [timeline, useStore(timeline)];
}
