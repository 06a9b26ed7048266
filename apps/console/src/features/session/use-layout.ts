import type { Session } from '@farhand/protocol';
import { useState, useSyncExternalStore } from 'react';
import { readSaved, save } from '../../lib/storage.ts';
import { abilitiesOf } from '../../shared/sessions/abilities.ts';

export type View = 'timeline' | 'both' | 'terminal' | 'changes';
/** `share` is the timeline's part of the width, in percent, when both are shown. */
export type Layout = {
  view: View;
  views: View[];
  share: number;
  show(view: View): void;
  /** Like `show`, but a wide window keeps the other pane beside it. */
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

/** Remembered in this browser, separately for agents and for shells. */
export function useLayout(session: Session): Layout {
  const { hasProcess } = abilitiesOf(session);
  const kind = session.agent ? 'agent' : 'shell';
  const wide = useSyncExternalStore(watchRoom, () => ROOM_FOR_BOTH.matches);
  const [chosen, setChosen] = useState(() => readSaved('localStorage', `layout:${kind}`, DEFAULTS[kind]));
  // The changes view is not remembered, so that the next session opens on its timeline or terminal.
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
