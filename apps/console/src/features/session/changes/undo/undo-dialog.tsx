import './undo.css';
import type { Restored, RestorePlan } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client, failedWith } from '../../../../api/client.ts';
import { READ_ONCE, refresh } from '../../../../api/query-client.ts';
import { counted } from '../../../../lib/counted.ts';
import { newId } from '../../../../lib/new-id.ts';
import { WHILE_GIT_IS_BUSY } from '../../../../shared/git/git-error.tsx';
import { WriteFailure } from '../../../../shared/git/write-failure.tsx';
import { Button } from '../../../../ui/button.tsx';
import { ErrorNote } from '../../../../ui/callout.tsx';
import { Pending } from '../../../../ui/empty.tsx';
import { Modal } from '../../../../ui/modal.tsx';
import { useAction } from '../../../../ui/use-action.ts';
import { PlanFiles } from './plan-files.tsx';
import { reverse, type Undo } from './undos.ts';

const sizeOf = ({ files, unlisted }: Omit<RestorePlan, 'version'>): number => files.length + unlisted;
const takeFocus = (button: HTMLElement | null): void => button?.focus();

type PlanProps = { sessionId: string; undo: Undo; onDone(restored: Restored): void; onClose(): void };

function Plan({ sessionId, undo: { target, action }, onDone, onClose }: PlanProps): ReactNode {
  // Trying again after a lost answer restores once.
  const [id] = useState(newId);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['restore-plan', id],
    // What it finds may end a turn's mark.
    queryFn: () =>
      client
        .call('POST /v1/sessions/{id}/restore/plan', { id: sessionId, body: target })
        .finally(() => refresh('turns', sessionId)),
    ...READ_ONCE,
  });
  const restore = useAction({
    mutationFn: (shown: string) =>
      client.call('POST /v1/sessions/{id}/restore', { id: sessionId, body: { ...target, id, shown } }),
    ...WHILE_GIT_IS_BUSY,
    onError: (failure) => failedWith(failure, 'conflict') && refetch(),
    onSuccess: onDone,
    onSettled() {
      refresh('diff', sessionId);
      refresh('turns', sessionId);
    },
  });
  const plan = error ? undefined : data;
  const size = plan ? sizeOf(plan) : 0;

  return (
    <>
      {!plan && !error && <Pending />}
      <ErrorNote error={error} />
      <WriteFailure sessionId={sessionId} write={restore} />
      {plan && size === 0 && (
        <p role="status">
          {plan.leftAlone.length > 0
            ? 'Nothing can be put back.'
            : 'The files are like that already, so there is nothing to change.'}
        </p>
      )}
      {plan && <PlanFiles plan={plan} done={false} />}
      <footer>
        <Button ref={takeFocus} data-autofocus onClick={onClose}>
          Cancel
        </Button>
        {error && (
          <Button disabled={isFetching} onClick={() => refetch()}>
            Try again
          </Button>
        )}
        {plan && size > 0 && (
          <Button look="danger" aria-busy={restore.isPending} onClick={() => restore.mutate(plan.version)}>
            {restore.isPending ? 'Putting back…' : `${action} ${counted(size, 'file')}`}
          </Button>
        )}
      </footer>
    </>
  );
}

type Props = { sessionId: string; undo: Undo; onClose(): void };

/** Says what would change, changes exactly that, and then offers to reverse it. */
export function UndoDialog({ sessionId, undo: first, onClose }: Props): ReactNode {
  const [undo, setUndo] = useState(first);
  const [restored, setRestored] = useState<Restored>();

  function offerReverse(checkpoint: string): void {
    setUndo(reverse(checkpoint));
    setRestored(undefined);
  }

  if (!restored) {
    return (
      <Modal title={undo.title} description={`${undo.description} Commits stay as they are.`} onClose={onClose}>
        <Plan sessionId={sessionId} undo={undo} onDone={setRestored} onClose={onClose} />
      </Modal>
    );
  }
  return (
    <Modal
      title={`Put back ${counted(sizeOf(restored), 'file')}`}
      description="You can reverse this now, or later from the timeline."
      onClose={onClose}
    >
      <PlanFiles plan={restored} done />
      <footer>
        <Button icon={Undo2} onClick={() => offerReverse(restored.undo)}>
          Reverse…
        </Button>
        <Button ref={takeFocus} look="primary" onClick={onClose}>
          Done
        </Button>
      </footer>
    </Modal>
  );
}
