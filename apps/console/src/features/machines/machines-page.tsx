import { Laptop, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMe, useRepos, useRunners } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { MachineCard } from '../../shared/machines/machine-card.tsx';
import { PairingSteps } from '../../shared/machines/pairing-steps.tsx';
import { RevokeRunner } from '../../shared/machines/revoke-runner.tsx';
import { Page } from '../../shared/page/page.tsx';
import { Button } from '../../ui/button.tsx';
import { Empty, Pending } from '../../ui/empty.tsx';
import { Modal } from '../../ui/modal.tsx';
import { AddMachine } from './add-machine.tsx';

const HOW_TO_PAIR = 'Connect the machine that has your code. It dials out, so it needs no open port.';

function Machines(): ReactNode {
  const runners = useRunners();
  const repos = useRepos();
  const myId = useMe().data?.user.id;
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
          actions={runner.ownerId === myId && <RevokeRunner runner={runner} />}
        />
      ))}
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
    <Page title="Machines" actions={add} scrolls>
      <Machines />
      {adding && (
        <Modal title="Add a machine" description={HOW_TO_PAIR} onClose={() => setAdding(false)}>
          <AddMachine onDone={() => setAdding(false)} />
        </Modal>
      )}
    </Page>
  );
}
