import type { TimelineEvent } from '@farhand/protocol';
import { useSearch } from '@tanstack/react-router';
import { useEffect, useEffectEvent, useMemo } from 'react';
import type { TimelineOwner } from '../../api/client.ts';
import { useStore } from '../../lib/store.ts';
import { Timeline, type TimelineState } from './timeline.ts';

/** Follows the timeline of a session or a chat while the component is mounted, from the address's `at`. */
export function useTimeline({ kind, id }: TimelineOwner, copy?: TimelineEvent[]): [Timeline, TimelineState] {
  // biome-ignore lint/correctness/useExhaustiveDependencies: a copy is only where a timeline starts
  const timeline = useMemo(() => new Timeline({ kind, id }, copy), [kind, id]);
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
  useEffect(() => {
    if (!copy) timeline.dropCopy();
  }, [timeline, copy]);
  return [timeline, useStore(timeline)];
}
