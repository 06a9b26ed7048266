import type { Holdings } from '@farhand/protocol';
import { counted } from '../../lib/counted.ts';

export function describeCounts({ sessions, chats }: Holdings): string {
  return `${counted(sessions, 'session')} and ${counted(chats, 'chat')}`;
}
