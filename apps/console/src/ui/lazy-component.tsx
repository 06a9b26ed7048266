import type { ComponentType, ReactNode } from 'react';
import { Store, useStore } from '../lib/store.ts';
import { NotLoaded, PopupNotLoaded } from './not-loaded.tsx';

type LazyComponent<Props> = ComponentType<Props & { fallback?: ReactNode }> & { preload(): void };

function SaysSo(props: object): ReactNode {
  return 'onClose' in props ? <PopupNotLoaded onClose={props.onClose as () => void} /> : <NotLoaded />;
}

/**
 * A component whose code is fetched when it is first drawn, or at `preload()`. Until then it draws its `fallback`, or
 * nothing. React's `Suspense` would show the fallback for 300 ms, even where the browser has the code already.
 * If the code cannot be fetched it draws `Failed`, or else says so: over the page if it has an `onClose`, as a dialog does.
 */
export function lazyComponent<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  Failed?: ComponentType<NoInfer<Props>>,
): LazyComponent<Props> {
  const outcome = new Store<{ Loaded?: ComponentType<Props> }>({});
  let isAsked = false;

  function preload(): void {
    if (isAsked) return;
    isAsked = true;
    load().then(
      (Loaded) => outcome.set({ Loaded }),
      (error: unknown) => {
        console.warn('Could not load a part of the page.', error);
        outcome.set({ Loaded: Failed ?? SaysSo });
      },
    );
  }

  function Lazy({ fallback, ...props }: Props & { fallback?: ReactNode }): ReactNode {
    const { Loaded } = useStore(outcome);
    preload();
    return Loaded ? <Loaded {...(props as Props)} /> : fallback;
  }
  return Object.assign(Lazy, { preload });
}
