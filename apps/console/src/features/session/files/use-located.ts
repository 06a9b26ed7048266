import { type FileFacts, MAX_LOCATED_PATHS } from '@farhand/protocol';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { use } from 'react';
import { client } from '../../../api/client.ts';
import { SLOW_RETRY_MS } from '../../../api/query-client.ts';
import { Said } from '../../../shared/markdown/said.ts';

/** Long enough for a page of replies to be drawn. */
const GATHER_MS = 20;

type Batch = { paths: string[]; answer: Promise<{ items: (FileFacts | null)[] }> };

/** By session and folder. */
const open = new Map<string, Batch>();

function startBatch(key: string, id: string, from: string | undefined): Batch {
  const paths: string[] = [];
  const answer = new Promise((resolve) => setTimeout(resolve, GATHER_MS)).then(() => {
    if (open.get(key)?.paths === paths) open.delete(key);
    return client.call('POST /v1/sessions/{id}/files/locate', { id, body: { paths, from } });
  });
  return { paths, answer };
}

async function locate(id: string, from: string | undefined, path: string): Promise<FileFacts | null> {
  const key = `${id}${from}`;
  let batch = open.get(key);
  if (!batch || batch.paths.length === MAX_LOCATED_PATHS) batch = startBatch(key, id, from);
  open.set(key, batch);
  const index = batch.paths.push(path) - 1;
  return (await batch.answer).items[index] ?? null;
}

/** What a path means on the machine. It is asked again for each reply that names it and after each turn, in batches. */
export function useLocated(sessionId: string, path: string): UseQueryResult<FileFacts | null> {
  const { cwd } = use(Said);
  return useQuery({
    queryKey: ['located', sessionId, cwd, path],
    queryFn: () => locate(sessionId, cwd, path),
    refetchInterval: ({ state }) => state.errorUpdatedAt > state.dataUpdatedAt && SLOW_RETRY_MS,
  });
}
