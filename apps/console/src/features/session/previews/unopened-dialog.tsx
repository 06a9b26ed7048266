import type { Session } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { useWhyViewOnly } from '../../../shared/people/access.ts';
import { Button } from '../../../ui/button.tsx';
import { Modal } from '../../../ui/modal.tsx';
import { Prose } from '../../../ui/prose.tsx';
import { ForwardCommand } from './forward-command.tsx';
import { portOf } from './show-preview.ts';

/** With no `error`, no tab was opened and the server was not asked. */
export type Unopened = { address: string; error?: Error };

type Props = Unopened & { session: Session; noPreview?: string | null; onRetry(): void; onClose(): void };

const ON_LOOPBACK = ['localhost', '127.0.0.1', '[::1]'].includes(location.hostname);

/** Says why a preview did not open, and what to do. */
export function UnopenedDialog({ address, error, session, noPreview, onRetry, onClose }: Props): ReactNode {
  const whyViewOnly = useWhyViewOnly();
  const port = portOf(address);
  const mayDrive = session.access === 'drive';
  function why(): string {
    if (error) return error.message;
    if (!mayDrive) return `It is on ${session.runnerName}, and a preview needs the right to drive. ${whyViewOnly}`;
    if (session.connectivity !== 'online')
      return `${session.runnerName} is not online. Wake it, or run \`farhand runner status\` there, and try again.`;
    return noPreview ?? 'The browser blocked the new tab. Allow pop-ups for this site, and try again.';
  }
  // It must not change under the reader when the machine comes back.
  const [words] = useState(why);
  return (
    <Modal title={`Port ${port} did not open`} description={<Prose>{words}</Prose>} onClose={onClose}>
      {words === noPreview && (
        <div className="port-other-way">
          <p className="hint">
            <Prose>Under `farhand up`, pass it as `--preview-url`. Or bring the port to your own computer:</Prose>
          </p>
          <ForwardCommand sessionId={session.id} port={port} />
        </div>
      )}
      {mayDrive && ON_LOOPBACK && (
        <a className="link" href={address} target="_blank" rel="noopener noreferrer" onClick={onClose}>
          Try {new URL(address).host} on this computer
        </a>
      )}
      {error && (
        <footer>
          <Button onClick={onRetry}>Try again</Button>
        </footer>
      )}
    </Modal>
  );
}
