import type { Session } from '@farhand/protocol';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { useState, useSyncExternalStore } from 'react';
import { readSaved, save } from '../../lib/storage.ts';
import { abilitiesOf } from '../../shared/sessions/abilities.ts';

export type View = 'timeline' | 'both' | 'terminal' | 'changes';
/** `share` is the timeline's part of the width, in percent, when both are shown. */
export type Layout = {
  view: View;
  views: View[];
  share: number;
  /** Which changes are shown, while that is the view. */
  changes: string | undefined;
  show(view: View): void;
  showChanges(changes: string): void;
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
  // The changes view is only in the address, so that the next session opens on its timeline or terminal.
  const { changes, at, text } = useSearch({ strict: false });
  const navigate = useNavigate();
  const width = wide ? 'wide' : 'narrow';

  function choose(change: Partial<typeof chosen>): void {
    save('localStorage', `layout:${kind}`, { ...chosen, ...change });
    setChosen({ ...chosen, ...change });
  }

  function showChanges(next: string | undefined): void {
    if (next !== changes || location.hash)
      void navigate({ to: '.', search: { at, text, changes: next }, replace: true });
  }

  function show(next: View): void {
    showChanges(next === 'changes' ? (changes ?? 'all') : undefined);
    if (next !== 'changes') choose({ [width]: next });
  }

  return {
    view: !hasProcess ? 'timeline' : changes ? 'changes' : chosen[width],
    views: !hasProcess ? [] : wide ? ['timeline', 'both', 'terminal', 'changes'] : ['timeline', 'terminal', 'changes'],
    share: chosen.share,
    changes: hasProcess ? changes : undefined,
    show,
    showChanges,
    reveal: (view) => show(wide && view !== 'changes' && view !== chosen.wide ? 'both' : view),
    resize: (share) => choose({ share }),
  };
}
