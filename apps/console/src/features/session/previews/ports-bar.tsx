import './previews.css';
import type { Ports } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { Button } from '../../../ui/button.tsx';
import { Modal } from '../../../ui/modal.tsx';
import { ForwardCommand } from './forward-command.tsx';
import { PortButton } from './port-button.tsx';

const SHOWN = { narrow: 2, wide: 4 };

type Props = { sessionId: string; ports: Ports };

function PortsDialog({ sessionId, ports, onClose }: Props & { onClose(): void }): ReactNode {
  const description = 'Open a web server in a new tab. For any other protocol, run the command on your own computer.';
  return (
    <Modal title="Ports" description={description} onClose={onClose}>
      <ul className="port-list">
        {ports.items.map((item) => (
          <li key={item.port}>
            <PortButton {...item} noPreview={ports.noPreview} />
            <ForwardCommand sessionId={sessionId} port={item.port} />
          </li>
        ))}
      </ul>
    </Modal>
  );
}

/** One line above every view. A port that a process has comes before one that the repo only lists. */
export function PortsBar({ sessionId, ports }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const shown = ports.items.toSorted((a, b) => Number(!a.command) - Number(!b.command)).slice(0, SHOWN.wide);
  const rest = (room: number): string => (ports.items.length > room ? `${ports.items.length - room} more` : 'Forward…');
  return (
    <section className="ports-bar" aria-label="Ports">
      <span className="hint wide-only">Preview</span>
      {shown.map((item, index) => (
        <span key={item.port} className={index < SHOWN.narrow ? undefined : 'wide-only'}>
          <PortButton {...item} noPreview={ports.noPreview} />
        </span>
      ))}
      <Button look="quiet" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <span className="narrow-only">{rest(SHOWN.narrow)}</span>
        <span className="wide-only">{rest(SHOWN.wide)}</span>
      </Button>
      {isOpen && <PortsDialog sessionId={sessionId} ports={ports} onClose={() => setOpen(false)} />}
    </section>
  );
}
