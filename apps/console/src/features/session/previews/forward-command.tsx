import { shortId } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { Command } from '../../../ui/command.tsx';

export function ForwardCommand({ sessionId, port }: { sessionId: string; port: number }): ReactNode {
  return <Command>{`farhand forward ${shortId(sessionId)} ${port}`}</Command>;
}
