import type { ReactNode } from 'react';
import type { PagedQuery } from '../api/queries.ts';
import { Button } from './button.tsx';

export function More({ query }: { query: PagedQuery<unknown> }): ReactNode {
  if (!query.hasNextPage) return null;
  return (
    <Button look="quiet" disabled={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      Show older
    </Button>
  );
}
