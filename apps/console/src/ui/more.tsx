import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Button } from './button.tsx';

export function More({ query }: { query: UseInfiniteQueryResult }): ReactNode {
  if (!query.hasNextPage) return null;
  return (
    <Button look="quiet" disabled={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      Show older
    </Button>
  );
}
