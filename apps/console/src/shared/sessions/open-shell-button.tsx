import type { Session } from '@farhand/protocol';
import { SquareTerminal } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Modal } from '../../ui/modal.tsx';
import { useReopenOptions } from './abilities.ts';
import { useOpenShell } from './start-beside.ts';

const LABEL = 'Open a shell here';

/** It stands where a session with a terminal offers that. Only someone who may drive the repo gets it. */
export function OpenShellButton({ session, ...rest }: { session: Session } & ComponentProps<typeof Button>): ReactNode {
  const shell = useOpenShell(session);
  if (!useReopenOptions(session).mayStart) return null;
  return (
    <>
      <Button icon={SquareTerminal} title={LABEL} disabled={shell.isPending} onClick={() => shell.mutate()} {...rest}>
        <span>{LABEL}</span>
      </Button>
      {shell.error && (
        <Modal title="That did not work" description={LABEL} onClose={shell.reset}>
          <ErrorNote error={shell.error} />
        </Modal>
      )}
    </>
  );
}
