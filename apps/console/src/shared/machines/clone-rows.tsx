import './clone-rows.css';
import type { Clone, Runner } from '@farhand/protocol';
import { CircleAlert, CloudDownload } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Prose } from '../../ui/prose.tsx';
import { useAction } from '../../ui/use-action.ts';

/** One that is done shows as its repo. */
export function unfinishedClones(runner: Runner): Clone[] {
  return runner.clones?.filter(({ state }) => state !== 'done') ?? [];
}

function CloneRow({ runner, clone }: { runner: Runner; clone: Clone }): ReactNode {
  const dismiss = useAction({
    mutationFn: () => client.call('DELETE /v1/runners/{id}/clones/{cloneId}', { id: runner.id, cloneId: clone.id }),
    onSettled: () => refresh('runners'),
  });
  const name = clone.path.replace(/.*\//, '');
  const hasFailed = clone.state === 'failed';
  const isOnline = runner.connectivity === 'online';
  const underWay = isOnline ? `Cloning ${name}…` : `${name} was being cloned when ${runner.name} went offline`;
  const action = hasFailed ? 'Dismiss' : 'Stop';
  return (
    <li className="row clone-row" data-failed={hasFailed ? '' : undefined}>
      {hasFailed ? <CircleAlert /> : <CloudDownload />}
      <div role="status">
        <strong>{hasFailed ? `${name} was not cloned` : underWay}</strong>
        <p>{`${clone.url} into ${clone.path}`}</p>
        {clone.error && (
          <p className="text">
            <Prose>{clone.error}</Prose>
          </p>
        )}
        <ErrorNote error={dismiss.error} />
      </div>
      <Button
        look="quiet"
        aria-label={`${action} the clone of ${name}`}
        disabled={!isOnline || dismiss.isPending}
        onClick={() => dismiss.mutate()}
      >
        {action}
      </Button>
    </li>
  );
}

export function CloneRows({ runner }: { runner: Runner }): ReactNode {
  return unfinishedClones(runner).map((clone) => <CloneRow key={clone.id} runner={runner} clone={clone} />);
}
