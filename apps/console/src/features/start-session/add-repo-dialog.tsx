import './add-repo.css';
import type { Runner } from '@farhand/protocol';
import { CloudDownload, FolderSearch } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useRunners } from '../../api/queries.ts';
import { RunnerRemedy } from '../../shared/machines/connectivity.tsx';
import { Choice } from '../../ui/choice.tsx';
import { Command } from '../../ui/command.tsx';
import { Select } from '../../ui/form.tsx';
import { Modal } from '../../ui/modal.tsx';
import { CheckoutList } from './checkout-list.tsx';
import { CloneForm } from './clone-form.tsx';

type Props = { runnerId?: string; onAdded(repoId: string): void; onClose(): void };

/** The machines to which this person may add repos. */
export function useOwnMachines(): Runner[] {
  return useRunners().data?.filter(({ roots, connectivity }) => roots && connectivity !== 'revoked') ?? [];
}

function WaysToAdd({ runner, onAdded }: { runner: Runner } & Pick<Props, 'onAdded'>): ReactNode {
  const [way, setWay] = useState('checkout');
  if (!runner.roots?.length) {
    return (
      <div className="add-repo">
        <p>{`Choose the folder that holds your code. Run this once on ${runner.name}, and its checkouts show here.`}</p>
        <Command>farhand root add ~/code</Command>
        <p className="hint">
          For one folder anywhere else, run <code>farhand repo add PATH</code> there.
        </p>
      </div>
    );
  }
  return (
    <div className="add-repo">
      <Choice
        label="From"
        value={way}
        onChange={setWay}
        options={[
          { value: 'checkout', label: 'A checkout', icon: FolderSearch },
          { value: 'clone', label: 'A git URL', icon: CloudDownload },
        ]}
      />
      {way === 'clone' && <CloneForm runner={runner} onAdded={onAdded} />}
      {way === 'checkout' && runner.connectivity === 'online' && <CheckoutList runner={runner} onAdded={onAdded} />}
    </div>
  );
}

export function AddRepoDialog({ runnerId, onAdded, onClose }: Props): ReactNode {
  const machines = useOwnMachines();
  const withId = (id?: string): Runner | undefined => machines.find((machine) => machine.id === id);
  const [chosenId, choose] = useState(
    (withId(runnerId) ?? machines.find(({ connectivity }) => connectivity === 'online') ?? machines[0])?.id,
  );
  const runner = withId(chosenId);
  return (
    <Modal
      title={runner ? `Add a repo on ${runner.name}` : 'Add a repo'}
      description="Add a checkout that is on your machine, or clone one there."
      onClose={onClose}
    >
      {machines.length > 1 && (
        <Select
          label="Machine"
          value={chosenId}
          options={Object.fromEntries(machines.map(({ id, name }) => [id, name]))}
          onChange={(event) => choose(event.target.value)}
        />
      )}
      {runner && <RunnerRemedy runner={runner} />}
      {runner && <WaysToAdd key={runner.id} runner={runner} onAdded={onAdded} />}
      {!runner && <p>You can no longer add repos to that machine.</p>}
    </Modal>
  );
}
