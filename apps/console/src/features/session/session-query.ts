import type { Session } from '@farhand/protocol';
import { client } from '../../api/client.ts';

export function sessionQuery(id: string): { queryKey: string[]; queryFn(): Promise<Session> } {
  return { queryKey: ['sessions', id], queryFn: () => client.call('GET /v1/sessions/{id}', { id }) };
}
