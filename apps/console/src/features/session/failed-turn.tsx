import type { TurnError } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { failureWords } from '../../shared/sessions/session-words.ts';
import { Callout } from '../../ui/callout.tsx';

export function FailedTurn({ error }: { error: TurnError | undefined }): ReactNode {
  return (
    <Callout tone="bad" role="note" title={['The turn failed', failureWords(error)].filter(Boolean).join(' · ')}>
      {error && <p className="text">{error.text}</p>}
    </Callout>
  );
}
