import { useEffect, useMemo } from 'react';
import { useStore } from '../api/store.ts';
import { Timeline, type TimelineState } from './timeline.ts';

/** Follows the timeline of the session or chat at `path` while the component is mounted. */
export function useTimeline(path: string): [Timeline, TimelineState] {
  const timeline = useMemo(() => new Timeline(path), [path]);
  useEffect(() => timeline.follow(), [timeline]);
  return [timeline, useStore(timeline)];
}
