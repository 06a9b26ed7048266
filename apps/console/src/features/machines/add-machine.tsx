import { Laptop } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMe, useRunners } from '../../api/queries.ts';
import { PairingSteps } from '../../shared/machines/pairing-steps.tsx';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';

/** The line to paste, and under it each machine of the person's that has been paired since this opened. */
export function AddMachine({ onDone }: { onDone(): void }): ReactNode {
  const runners = useRunners().data;
  const myId = useMe().data?.user.id;
  const [before, setBefore] = useState<string[]>();
  if (runners && !before) setBefore(runners.map(({ id }) => id));
  const arrived = (runners ?? []).filter(
    ({ id, ownerId, connectivity }) => before?.includes(id) === false && ownerId === myId && connectivity !== 'revoked',
  );
  return (
    <>
      <PairingSteps />
      {arrived.map(({ id, name, connectivity }) =>
        connectivity === 'online' ? (
          <Callout key={id} tone="good" icon={Laptop} title={`${name} is online`} />
        ) : (
          <Callout key={id} tone="muted" icon={Laptop} title={`${name} is paired`}>
            <p>
              Answer the questions in its terminal, or run <code>farhand runner install</code> there.
            </p>
          </Callout>
        ),
      )}
      {arrived.length > 0 && (
        <footer>
          <Button look="primary" onClick={onDone}>
            Done
          </Button>
        </footer>
      )}
    </>
  );
}
