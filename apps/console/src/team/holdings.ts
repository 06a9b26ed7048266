import type { Holdings } from '@farhand/protocol';
import { counted } from '../ui/counted.ts';

export function holdingsWords({ sessions, chats }: Holdings): string {
  return `${counted(sessions, 'session')} and ${counted(chats, 'chat')}`;
}
