import { useEffect, useRef } from 'react';
import { useWindowEvent } from '../../lib/use-window-event.ts';

const STEPS: Record<string, number> = { j: 1, k: -1 };

const cards = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>('[data-ask]')];
const focusedIndex = (): number => cards().findIndex((card) => card.contains(document.activeElement));

function step(event: KeyboardEvent): void {
  const by = STEPS[event.key];
  const isTyping = (event.target as Element).closest('textarea, [role="dialog"]');
  if (!by || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  cards()[Math.max(0, focusedIndex() + by)]?.focus();
}

/**
 * J and K move between cards. When the focused card goes, the one in its place takes the focus, and none of
 * that one's buttons does. `cardIds` changes with the cards; `linked` is the ask that a notification led to.
 */
export function useCardFocus(cardIds: string, linked: string | undefined): void {
  const last = useRef(-1);
  const followed = useRef<string>(undefined);

  useWindowEvent('keydown', step);
  useWindowEvent('focusin', () => {
    last.current = focusedIndex();
  });

  useEffect(() => {
    if (!cardIds) return;
    const wanted = followed.current !== linked && cards().find((card) => card.dataset.ask === linked);
    if (wanted) {
      followed.current = linked;
      wanted.dataset.linked = '';
      wanted.focus();
    } else if (document.activeElement === document.body) cards()[last.current]?.focus({ preventScroll: true });
  }, [cardIds, linked]);
}
