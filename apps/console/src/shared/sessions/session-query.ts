import type { Session } from '@farhand/protocol';
import type { QueryFunction } from '@tanstack/react-query';
import { watched } from '../../api/watched.ts';

export function sessionQuery(id: string): { queryKey: string[]; queryFn: QueryFunction<Session> } {
  return { queryKey: ['sessions', id], queryFn: watched((api) => api.call('GET /v1/sessions/{id}', { id })) };
}
