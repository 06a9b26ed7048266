import { lazyRouteComponent, type RouteComponent } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { PaneNotLoaded } from '../ui/not-loaded.tsx';

/** Left to itself, the router answers a failed fetch with a reload, which with no network ends on the browser's error page. */
export function lazyPage<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, () => ReactNode>>,
  name: Name,
): RouteComponent {
  return lazyRouteComponent(() =>
    load().then(
      (parts): { default: () => ReactNode } => ({ default: parts[name] }),
      (error: unknown) => {
        console.warn('Could not load the page.', error);
        return { default: PaneNotLoaded };
      },
    ),
  );
}
