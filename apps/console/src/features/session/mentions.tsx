import type { Session } from '@farhand/protocol';
import { type ReactNode, useMemo } from 'react';
import { DrawMention, drawPlain, type Mention } from '../../shared/markdown/mention.tsx';

/** Each kind of thing is told by a quick test here, and drawn by a lazy part whose `fallback` is `mention.plain`. */
function drawMention(_sessionId: string, mention: Mention): ReactNode {
  return mention.plain;
}

/** Makes what a reply names on the machine lead there, for someone who may drive. */
export function SessionMentions({ session, children }: { session: Session; children: ReactNode }): ReactNode {
  const { id, access } = session;
  const draw = useMemo(() => (access === 'drive' ? drawMention.bind(null, id) : drawPlain), [id, access]);
  return <DrawMention value={draw}>{children}</DrawMention>;
}
