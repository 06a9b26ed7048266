import type { Runner } from '@farhand/protocol';
import { Laptop, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useRepos, useRunners } from '../api/queries.ts';
import { refresh } from '../api/query-client.ts';
import { request } from '../api/request.ts';
import { useFresh } from '../api/use-fresh.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { Empty, Pending } from '../ui/empty.tsx';
import { Modal } from '../ui/modal.tsx';
import { Page } from '../ui/page.tsx';
import { MachineCard } from './machine-card.tsx';
import { PairingSteps } from './pairing-steps.tsx';

const HOW_TO_PAIR = 'Run these on the machine that has your code. It dials out, so it needs no open port.';

function Revoke({ runner }: { runner: Runner }): ReactNode {
  const [asking, setAsking] = useState(false);
  if (runner.connectivity === 'revoked') return null;
  return (
    <>
      <IconButton label={`Revoke ${runner.name}`} icon={Trash2} onClick={() => setAsking(true)} />
      {asking && (
        <Confirm
          title={`Revoke ${runner.name}?`}
          action="Revoke machine"
          run={() => request('DELETE', `runners/${runner.id}`).then(() => refresh())}
          onClose={() => setAsking(false)}
        >
          It can no longer connect, and its sessions are marked as lost. To use it again, pair it with{' '}
          <code>farhand login</code>.
        </Confirm>
      )}
    </>
  );
}

function Machines(): ReactNode {
  const runners = useRunners();
  const repos = useRepos();
  const fresh = useFresh(runners);
  if (!runners.data || !repos.data) return <Pending error={runners.error ?? repos.error} />;
  if (runners.data.length === 0) {
    return (
      <Empty icon={Laptop} title="Connect your first machine">
        <p>{HOW_TO_PAIR}</p>
        <PairingSteps />
      </Empty>
    );
  }
  const revokedLast = runners.data.toSorted(
    (a, b) => Number(a.connectivity === 'revoked') - Number(b.connectivity === 'revoked'),
  );
  return (
    <div className="column">
      {revokedLast.map((runner) => (
        <MachineCard
          key={runner.id}
          runner={runner}
          repos={repos.data}
          fresh={fresh}
          actions={<Revoke runner={runner} />}
        />
      ))}
      <p className="hint">
        To add a repo, run <code>farhand repo add PATH</code> on its machine.
      </p>
    </div>
  );
}

export function MachinesPage(): ReactNode {
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add machine
    </Button>
  );
  return (
    <Page title="Machines" actions={add}>
      <div className="scroll">
        <Machines />
      </div>
      {adding && (
        <Modal title="Add a machine" description={HOW_TO_PAIR} onClose={() => setAdding(false)}>
          <PairingSteps />
        </Modal>
      )}
    </Page>
  );
}
