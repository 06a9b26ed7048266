import type { Session } from '@farhand/protocol';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { useEffect, useRef, useState, useSyncExternalStore } from 'react';
import { readSaved, save } from '../../lib/storage.ts';
import { abilitiesOf } from '../../shared/sessions/abilities.ts';

export type View = 'timeline' | 'both' | 'terminal' | 'changes' | 'files';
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
  const { hasProcess, hasTerminal, mayDrive } = abilitiesOf(session);
  const kind = session.agent ? 'agent' : 'shell';
  const wide = useSyncExternalStore(watchRoom, () => ROOM_FOR_BOTH.matches);
  const [chosen, setChosen] = useState(() => readSaved('localStorage', `layout:${kind}`, DEFAULTS[kind]));
  // The changes and the files are only in the address, so that the next session opens on its timeline or terminal.
  const { changes, file, line, at, text } = useSearch({ strict: false });
  const navigate = useNavigate();
  const lastFile = useRef<{ file: string; line?: number }>({ file: '.' });
  useEffect(() => {
    if (file !== undefined) lastFile.current = { file, line };
  }, [file, line]);
  const width = wide ? 'wide' : 'narrow';

  function choose(change: Partial<typeof chosen>): void {
    save('localStorage', `layout:${kind}`, { ...chosen, ...change });
    setChosen({ ...chosen, ...change });
  }

  function setAddress(next: { changes?: string; file?: string; line?: number }): void {
    if (next.changes !== changes || next.file !== file || location.hash)
      void navigate({ to: '.', search: { at, text, ...next }, replace: true });
  }

  function show(next: View): void {
    if (next === 'changes') setAddress({ changes: changes ?? 'all' });
    else if (next === 'files') setAddress(file === undefined ? lastFile.current : { file: '.' });
    else {
      setAddress({});
      if (hasTerminal) choose({ [width]: next });
    }
  }

  const offered = {
    timeline: hasProcess || mayDrive,
    both: hasTerminal && wide,
    terminal: hasTerminal,
    changes: hasProcess,
    files: mayDrive,
  };

  return {
    view: file !== undefined ? 'files' : hasProcess && changes ? 'changes' : hasTerminal ? chosen[width] : 'timeline',
    views: (Object.keys(offered) as View[]).filter((view) => offered[view]),
    share: chosen.share,
    changes: hasProcess && file === undefined ? changes : undefined,
    show,
    showChanges: (next) => setAddress({ changes: next }),
    reveal: (view) =>
      show(wide && (view === 'timeline' || view === 'terminal') && view !== chosen.wide ? 'both' : view),
    resize: (share) => choose({ share }),
  };
}
