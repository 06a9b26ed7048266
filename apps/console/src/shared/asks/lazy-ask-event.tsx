import { lazyComponent } from '../../ui/lazy-component.tsx';

/** A timeline with no ask in it does not load the cards. */
export const LazyAskEvent = lazyComponent(async () => (await import('./ask-card.tsx')).AskEvent);
