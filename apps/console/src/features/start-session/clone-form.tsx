import type { Runner } from '@farhand/protocol';
import { type ReactNode, useEffect, useState } from 'react';
import { client } from '../../api/client.ts';
import { useRepos } from '../../api/queries.ts';
import { queryClient } from '../../api/query-client.ts';
import { useRequestIds } from '../../lib/use-request-ids.ts';
import { CloneRows, unfinishedClones } from '../../shared/machines/clone-rows.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Field, PlainForm, Select, type Values } from '../../ui/form.tsx';
import { useAction } from '../../ui/use-action.ts';

const AS_TYPED = { autoCapitalize: 'none', autoCorrect: 'off', autoComplete: 'off', spellCheck: false } as const;

export function CloneForm({ runner, onAdded }: { runner: Runner; onAdded(repoId: string): void }): ReactNode {
  const roots = runner.roots ?? [];
  const idOf = useRequestIds();
  /** A request that was answered is not repeated: to send it again is to try anew. */
  const [answered, setAnswered] = useState(0);
  const start = useAction({
    async mutationFn(form: HTMLFormElement) {
      const { url = '', root = roots[0], folder } = Object.fromEntries(new FormData(form)) as Values;
      const body = { url, root, folder, id: idOf([url, root, folder, answered]) };
      const clone = await client.call('POST /v1/runners/{id}/clones', { id: runner.id, body });
      setAnswered(answered + 1);
      await Promise.all(['runners', 'repos'].map((name) => queryClient.invalidateQueries({ queryKey: [name] })));
      return clone;
    },
  });

  const added = useRepos().data?.find(({ runnerId, path }) => runnerId === runner.id && path === start.data?.path);
  useEffect(() => {
    if (added) onAdded(added.id);
  }, [added, onAdded]);

  const clones = unfinishedClones(runner);
  const isCloning = clones.some(({ id, state }) => id === start.data?.id && state === 'cloning');
  return (
    <PlainForm className="add-repo" onSend={start.mutate}>
      <Field label="Git URL" name="url" inputMode="url" placeholder="https://github.com/owner/name" {...AS_TYPED} />
      {roots.length > 1 && (
        <Select label="Into" name="root" options={Object.fromEntries(roots.map((root) => [root, root]))} />
      )}
      <Field label="Folder name (optional)" name="folder" required={false} {...AS_TYPED} />
      <p className="hint">
        {`It goes into ${roots.length > 1 ? 'that root' : roots[0]}, with the git credentials of ${runner.name}. A clone goes on if you close this, and shows in Machines.`}
      </p>
      <ErrorNote error={start.error} />
      <Button type="submit" look="primary" disabled={start.isPending || isCloning || runner.connectivity !== 'online'}>
        {start.isPending || isCloning ? 'Cloning…' : 'Clone'}
      </Button>
      {clones.length > 0 && (
        <ul className="card">
          <CloneRows runner={runner} />
        </ul>
      )}
    </PlainForm>
  );
}
