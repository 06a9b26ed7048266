import { GitFork, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { mustFork } from './conversation-status.ts';
import type { PickUpProps } from './pick-up-dialog.tsx';

const PickUpDialog = lazyComponent(async () => (await import('./pick-up-dialog.tsx')).PickUpDialog);

export function PickUp({ look, ...props }: PickUpProps & { look?: 'primary' }): ReactNode {
  const [asking, setAsking] = useState(false);
  const fork = mustFork(props.conversation);
  return (
    <>
      <Button look={look} icon={fork ? GitFork : Play} onClick={() => setAsking(true)}>
        {fork ? 'Fork' : 'Continue'}
      </Button>
      {asking && <PickUpDialog {...props} onClose={() => setAsking(false)} />}{' '}
    </>
  );
}
