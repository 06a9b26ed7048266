import type { Session, SessionChanges } from '@farhand/protocol';
import { sessionPath } from '../api/queries.ts';
import { queryClient, refresh } from '../api/query-client.ts';
import { request } from '../api/request.ts';

export async function changeSession(id: string, body: SessionChanges): Promise<void> {
  queryClient.setQueryData(['sessions', id], await request<Session>('PATCH', sessionPath(id), { body }));
  refresh('sessions');
}
