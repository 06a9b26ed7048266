import type { ComponentType, ReactNode } from 'react';
import { Store, useStore } from '../lib/store.ts';

type LazyComponent<Props> = ComponentType<Props & { fallback?: ReactNode }> & { preload(): void };

/**
 * A component whose code is fetched when it is first drawn, or at `preload()`. Until then it draws its `fallback`, or
 * nothing. React's `Suspense` would show the fallback for 300 ms, even where the browser has the code already.
 */
export function lazyComponent<Props extends object>(load: () => Promise<ComponentType<Props>>): LazyComponent<Props> {
  const outcome = new Store<{ Loaded?: ComponentType<Props>; error?: unknown }>({});
  let isAsked = false;

  function preload(): void {
    if (isAsked) return;
    isAsked = true;
    load().then(
      (Loaded) => outcome.set({ Loaded }),
      (error: unknown) => outcome.set({ error }),
    );
  }

  // biome-ignore lint/correctness/noComponentHookFactories: it is called once for each part, as its module loads
  function Lazy({ fallback, ...props }: Props & { fallback?: ReactNode }): ReactNode {
    const { Loaded, error } = useStore(outcome);
    preload();
    if (error) throw error;
    return Loaded ? <Loaded {...(props as Props)} /> : fallback;
  }
  return Object.assign(Lazy, { preload });
}
