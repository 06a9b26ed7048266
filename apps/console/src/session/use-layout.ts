import type { Session } from '@farhand/protocol';
import { useState, useSyncExternalStore } from 'react';
import { abilitiesOf } from '../sessions/abilities.ts';
import { readSaved, save } from '../ui/saved.ts';

export type View = 'timeline' | 'both' | 'terminal' | 'changes';
/** `share` is the timeline's part of the width, in percent, when both are shown. */
export type Layout = {
  view: View;
  views: View[];
  share: number;
  show(view: View): void;
  /** Shows it, unless it is on show beside the other. */
  reveal(view: View): void;
  resize(share: number): void;
};

const ROOM_FOR_BOTH = matchMedia('(min-width: 1041px)');
const DEFAULTS = {
  agent: { wide: 'both' as View, narrow: 'timeline' as View, share: 50 },
  shell: { wide: 'both' as View, narrow: 'terminal' as View, share: 36 },
};

function watchRoom(listener: () => void): () => void {
  ROOM_FOR_BOTH.addEventListener('change', listener);
  return () => ROOM_FOR_BOTH.removeEventListener('change', listener);
}

/** Remembered in this browser: once for agents, which are read, and once for shells, which are typed in. */
export function useLayout(session: Session): Layout {
  const { hasProcess } = abilitiesOf(session);
  const kind = session.agent ? 'agent' : 'shell';
  const wide = useSyncExternalStore(watchRoom, () => ROOM_FOR_BOTH.matches);
  const [chosen, setChosen] = useState(() => readSaved('localStorage', `layout:${kind}`, DEFAULTS[kind]));
  // Not remembered: the next session that is opened is opened to be read or typed in.
  const [reviewing, setReviewing] = useState(false);
  const width = wide ? 'wide' : 'narrow';

  function choose(change: Partial<typeof chosen>): void {
    save('localStorage', `layout:${kind}`, { ...chosen, ...change });
    setChosen({ ...chosen, ...change });
  }

  function show(next: View): void {
    setReviewing(next === 'changes');
    if (next !== 'changes') choose({ [width]: next });
  }

  return {
    view: !hasProcess ? 'timeline' : reviewing ? 'changes' : chosen[width],
    views: !hasProcess ? [] : wide ? ['timeline', 'both', 'terminal', 'changes'] : ['timeline', 'terminal', 'changes'],
    share: chosen.share,
    show,
    reveal: (view) => show(wide && view !== 'changes' && view !== chosen.wide ? 'both' : view),
    resize: (share) => choose({ share }),
  };
}
