import { Laptop, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRepos, useRunners } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { Empty, Pending } from '../../ui/empty.tsx';
import { MachineCard } from './machine-card.tsx';
import { PairingSteps } from './pairing-steps.tsx';

/** What a newcomer sees first: their own repos, one click from a session. */
export function FirstSession(): ReactNode {
  const runners = useRunners();
  const repos = useRepos();
  const fresh = useFresh(runners);
  if (!runners.data || !repos.data) return <Pending error={runners.error ?? repos.error} />;

  const usable = runners.data.filter((runner) => runner.connectivity !== 'revoked');
  if (usable.length === 0) {
    return (
      <Empty icon={Laptop} title="Connect a machine to begin">
        <p>Sessions run on your own machine. Connect the one that has your code.</p>
        <PairingSteps />
      </Empty>
    );
  }
  return (
    <Empty icon={SquareTerminal} title="Start your first session">
      <p>
        Start an agent or a shell, or pick up a conversation. It runs on your machine, and keeps running when you leave.
      </p>
      {usable.map((runner) => (
        <MachineCard key={runner.id} runner={runner} repos={repos.data} fresh={fresh} />
      ))}
    </Empty>
  );
}
