import { type FileFacts, MAX_LOCATED_PATHS } from '@farhand/protocol';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { client } from '../../../api/client.ts';
import { SLOW_POLL_INTERVAL_MS } from '../../../api/query-client.ts';

/** Long enough for a page of replies to be drawn. */
const GATHER_MS = 20;

type Batch = { id: string; paths: string[]; answer: Promise<{ items: (FileFacts | null)[] }> };

let open: Batch | undefined;

function startBatch(id: string): Batch {
  const paths: string[] = [];
  const answer = new Promise((resolve) => setTimeout(resolve, GATHER_MS)).then(() => {
    if (open?.paths === paths) open = undefined;
    return client.call('POST /v1/sessions/{id}/files/locate', { id, body: { paths } });
  });
  return { id, paths, answer };
}

async function locate(id: string, path: string): Promise<FileFacts | null> {
  if (open?.id !== id || open.paths.length === MAX_LOCATED_PATHS) open = startBatch(id);
  const index = open.paths.push(path) - 1;
  return (await open.answer).items[index] ?? null;
}

/** What a path means on the machine. It is asked again for each reply that names it, together with the others on the page. */
export function useLocated(sessionId: string, path: string): UseQueryResult<FileFacts | null> {
  return useQuery({
    queryKey: ['located', sessionId, path],
    queryFn: () => locate(sessionId, path),
    refetchInterval: ({ state }) => state.errorUpdatedAt > state.dataUpdatedAt && SLOW_POLL_INTERVAL_MS,
  });
}
