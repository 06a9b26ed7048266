import type { ReactNode } from 'react';
import { failedWith } from '../../api/client.ts';
import { Callout } from '../../ui/callout.tsx';
import { Prose } from '../../ui/prose.tsx';

/** A slow hook outlasts a request. A retry joins the same commit or push, and gets its result. */
export const WHILE_GIT_IS_BUSY = {
  retry: (_: number, error: Error): boolean => failedWith(error, 'busy'),
  retryDelay: 0,
};

/** The first line is Farhand's. The rest is git's or a hook's, and is shown as it was printed. */
export function GitError({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  const [ours = '', ...theirs] = error.message.split('\n');
  return (
    <Callout tone="bad" role="alert">
      <p>
        <Prose>{ours}</Prose>
      </p>
      {theirs.length > 0 && <pre className="text git-words">{theirs.join('\n')}</pre>}
    </Callout>
  );
}
