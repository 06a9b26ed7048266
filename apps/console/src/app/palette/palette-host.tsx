import type { Me } from '@farhand/protocol';
import { type ReactNode, useRef } from 'react';
import { Store, useStore } from '../../lib/store.ts';
import { useWindowEvent } from '../../lib/use-window-event.ts';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { isFreeKey, isPaletteKey } from './keys.ts';
import { useShortcuts } from './shortcuts.ts';

const Palette = lazyComponent(async () => (await import('./palette.tsx')).Palette);
const ShortcutSheet = lazyComponent(async () => (await import('./shortcut-sheet.tsx')).ShortcutSheet);
/** How long the first of two keys waits for the second. */
const SEQUENCE_MS = 1500;

const openDialog = new Store<'palette' | 'sheet' | null>(null);
const close = (): void => openDialog.set(null);

export function openPalette(): void {
  openDialog.set('palette');
}

/** Listens for shortcuts on every page, and loads the palette and the sheet when they are first asked for. */
export function PaletteHost({ me }: { me: Me }): ReactNode {
  const showing = useStore(openDialog);
  const groups = useShortcuts(me, () => openDialog.set('sheet'));
  const last = useRef({ key: '', at: 0 });

  useWindowEvent('keydown', (event) => {
    if (isPaletteKey(event)) {
      event.preventDefault();
      if (showing === 'palette') close();
      else if (showing || !document.querySelector('[role="dialog"]')) openPalette();
    }
    if (showing || !isFreeKey(event)) return;
    const key = event.key.toLowerCase();
    const pressed = last.current.key === 'g' && event.timeStamp - last.current.at < SEQUENCE_MS ? `g ${key}` : key;
    last.current = { key, at: event.timeStamp };
    const run = groups.flatMap(({ actions }) => actions).find(({ keys }) => keys === pressed)?.run;
    if (!run) return;
    event.preventDefault();
    run();
  });

  return (
    <>
      {showing === 'palette' && <Palette me={me} shortcuts={groups} onClose={close} />}
      {showing === 'sheet' && <ShortcutSheet shortcuts={groups} onClose={close} />}
    </>
  );
}
