import type { SessionChanges } from '@farhand/protocol';
import { client } from '../../api/client.ts';
import { queryClient, refresh } from '../../api/query-client.ts';

export async function changeSession(id: string, body: SessionChanges): Promise<void> {
  queryClient.setQueryData(['sessions', id], await client.call('PATCH /v1/sessions/{id}', { id, body }));
  refresh('sessions');
}
