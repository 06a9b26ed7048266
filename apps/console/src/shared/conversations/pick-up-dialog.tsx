import type { Conversation } from '@farhand/protocol';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Command } from '../../ui/command.tsx';
import { Modal } from '../../ui/modal.tsx';
import { useOpenSession } from '../sessions/use-open-session.ts';
import { mustFork, useEngineLabel } from './conversation-status.ts';

export type PickUpProps = { repoId: string; conversation: Conversation };

export function PickUpDialog({ repoId, conversation, onClose }: PickUpProps & { onClose(): void }): ReactNode {
  const { id: conversationId, engine, title, running, resumeCommand } = conversation;
  const fork = mustFork(conversation);
  const start = useOpenSession(() =>
    client.call('POST /v1/sessions', { body: { repoId, engine, conversationId, fork } }),
  );
  const engineLabel = useEngineLabel(repoId, engine);
  const verb = fork ? 'Fork' : 'Continue';
  const outcome = fork ? 'with a copy of its history. The original is left untouched.' : 'and picks up where it ended.';
  return (
    <Modal
      title={`${verb} “${title}”`}
      description={`${engineLabel} starts on your machine ${outcome}`}
      onClose={onClose}
    >
      {fork && (
        <Callout
          tone="warn"
          role="note"
          icon={TriangleAlert}
          title={running ? 'It is still running' : 'It may still be running'}
        >
          <p>Both edit the same folder, so one can write over the other's work.</p>
        </Callout>
      )}
      <div className="field">
        Or run this yourself, on that machine
        <Command>{resumeCommand}</Command>
      </div>
      <ErrorNote error={start.error} />
      <footer>
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" data-autofocus disabled={start.isPending} onClick={() => start.mutate()}>
          {start.isPending ? 'Starting…' : `${verb} conversation`}
        </Button>
      </footer>
    </Modal>
  );
}
