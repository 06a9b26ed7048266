import type { ChatModelInfo } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { watched } from '../../api/watched.ts';

export function useChatModel(): ChatModelInfo | undefined {
  return useQuery({ queryKey: ['chat-model'], queryFn: watched((api) => api.call('GET /v1/chat-model')) }).data;
}
