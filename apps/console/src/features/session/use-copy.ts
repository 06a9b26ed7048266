import type { Session } from '@farhand/protocol';
import { useSearch } from '@tanstack/react-router';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { useMe } from '../../api/queries.ts';
import { useWindowEvent } from '../../lib/use-window-event.ts';
import { allowCopy, type Copy, forgetCopy, keepCopy, readCopy } from '../../shared/copies/copies.ts';
import { hasNewer, type TimelineState } from '../../shared/timeline/timeline.ts';

const KEEP_INTERVAL_MS = 2000;

/** The copy that the browser had when the page opened. It is of the timeline's end, so a link elsewhere gets none. */
export function useCopy(sessionId: string, isGone: boolean): Copy | undefined {
  const me = useMe().data;
  const { at, changes, file, preview } = useSearch({ strict: false });
  const read = (): Copy | undefined => (me ? readCopy(me, sessionId) : undefined);
  const [copy, setCopy] = useState(() => ((at ?? changes ?? file ?? preview) === undefined ? read() : undefined));
  // Another tab may hear first that it must go.
  useWindowEvent('storage', () => copy && !read() && setCopy(undefined));
  useEffect(() => {
    if (!isGone) return;
    forgetCopy(sessionId);
    setCopy(undefined);
  }, [isGone, sessionId]);
  return copy;
}

/** Keeps a copy of what the page shows while that is live: now and then as it changes, and as the person leaves. */
export function useKeepCopy(session: Session, fresh: boolean, state: TimelineState): void {
  const me = useMe().data;
  const isLive = fresh && state.link === 'following';
  const events = isLive && !hasNewer(state) ? state.events : undefined;
  const next = useRef<{ timer?: ReturnType<typeof setTimeout>; keptAt: number }>({ keptAt: 0 }).current;
  const keep = useEffectEvent((savedAt: number) => {
    clearTimeout(next.timer);
    if (!me || !events) return;
    next.keptAt = performance.now();
    keepCopy(me, { session, events, savedAt });
  });

  useEffect(() => {
    if (isLive) allowCopy(session.id);
  }, [isLive, session.id]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a change of the session is a reason to keep it again
  useEffect(() => {
    if (!events) return;
    // The time is taken now, since the device may sleep before the timer ends.
    const wait = next.keptAt && next.keptAt + KEEP_INTERVAL_MS - performance.now();
    next.timer = setTimeout(keep, wait, Date.now());
    return () => clearTimeout(next.timer);
  }, [session, events, next]);
  useEffect(() => {
    const leave = (): void => keep(Date.now());
    const left = new AbortController();
    addEventListener('pagehide', leave, left);
    document.addEventListener('visibilitychange', () => document.hidden && leave(), left);
    return () => {
      left.abort();
      leave();
    };
  }, []);
}
