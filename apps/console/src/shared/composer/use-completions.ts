import type { Completion } from '@farhand/protocol';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { client } from '../../api/client.ts';

type Found = { items: Completion[]; note: string | undefined };

/** What matches `typed`, and a note if that is nothing or not all. */
export function useCompletions(id: string, typed: string): Found {
  const { data, error, isPending, isPlaceholderData } = useQuery({
    queryKey: ['completions', id, typed],
    queryFn: ({ signal }) => client.call('GET /v1/sessions/{id}/completions', { id, query: { word: typed }, signal }),
    placeholderData: keepPreviousData,
    refetchInterval: false,
    gcTime: 0,
  });
  if (error) return { items: [], note: error.message };
  // Until the answer comes, what still fits of the last one stays, so the list does not flicker.
  const wanted = typed.slice(1).toLowerCase();
  const items = data?.items.filter(({ name }) => !isPlaceholderData || name.toLowerCase().includes(wanted)) ?? [];
  if (items.length > 0) return { items, note: data?.more ? 'There are more. Keep typing to find them.' : undefined };
  if (isPending || isPlaceholderData) return { items, note: 'Looking…' };
  return {
    items,
    note: typed.startsWith('@') ? 'No file matches.' : 'No listed command matches. You can still send it.',
  };
}
