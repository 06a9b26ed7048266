import type { Session } from '@farhand/protocol';
import { type ReactNode, useMemo } from 'react';
import { DrawMention, drawPlain, type Mention } from '../../shared/markdown/mention.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';

// Without its code, a path stays as it was written.
const FileMention = lazyComponent<{ sessionId: string; mention: Mention }>(() =>
  import('./files/file-mention.tsx').then(
    (part) => part.FileMention,
    () =>
      ({ mention }) =>
        mention.plain,
  ),
);

/** A quick test, so that a page whose replies name no file loads no more code. */
function drawMention(sessionId: string, mention: Mention): ReactNode {
  const { kind, target, plain } = mention;
  if (kind === 'block') return plain;
  const mayBePath = kind === 'code' ? /[./:]|file$/.test(target) : kind === 'text' || !/^https?:/i.test(target);
  return mayBePath ? <FileMention sessionId={sessionId} mention={mention} fallback={plain} /> : plain;
}

/** Makes what a reply names on the machine lead there, for someone who may drive. */
export function SessionMentions({ session, children }: { session: Session; children: ReactNode }): ReactNode {
  const { id, access } = session;
  const draw = useMemo(() => (access === 'drive' ? drawMention.bind(null, id) : drawPlain), [id, access]);
  return <DrawMention value={draw}>{children}</DrawMention>;
}
