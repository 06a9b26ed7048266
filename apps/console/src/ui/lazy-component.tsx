import { type ComponentType, lazy, type ReactNode, Suspense } from 'react';

/** A component whose code is fetched when it is first drawn. Until then it draws its `fallback`, or nothing. */
export function lazyComponent<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): ComponentType<Props & { fallback?: ReactNode }> {
  const Loaded = lazy(async () => ({ default: await load() }));
  return ({ fallback, ...props }) => (
    <Suspense fallback={fallback}>
      <Loaded {...(props as Props)} />
    </Suspense>
  );
}
