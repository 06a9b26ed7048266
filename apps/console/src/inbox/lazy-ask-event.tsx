import { type ComponentProps, lazy, type ReactNode, Suspense } from 'react';

const AskEvent = lazy(async () => ({ default: (await import('./ask-card.tsx')).AskEvent }));

/** A timeline with no ask in it does not load the cards. */
export function LazyAskEvent(props: ComponentProps<typeof AskEvent>): ReactNode {
  return (
    <Suspense>
      <AskEvent {...props} />
    </Suspense>
  );
}
