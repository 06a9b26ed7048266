import type { AddCheckout, FoundCheckout, Runner } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client.ts';
import { queryClient, READ_ONCE } from '../../api/query-client.ts';
import { useRequestIds } from '../../lib/use-request-ids.ts';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { Field, PlainForm } from '../../ui/form.tsx';
import { Prose } from '../../ui/prose.tsx';
import { useAction } from '../../ui/use-action.ts';

type Wanted = Omit<AddCheckout, 'id'>;
type RowProps = { checkout: FoundCheckout; isBusy: boolean; onAdd(wanted: Wanted): void };

function CheckoutRow({ checkout: { path, name, movedFrom }, isBusy, onAdd }: RowProps): ReactNode {
  return (
    <li className="row checkout-row" data-moved={movedFrom ? '' : undefined}>
      <div>
        <strong>{name}</strong>
        <p>{path}</p>
        {movedFrom && <p>{`The repo ${name} was at ${movedFrom}. Point it here to keep its settings and history.`}</p>}
      </div>
      {movedFrom && (
        <Button aria-label={`Point it here: ${path}`} disabled={isBusy} onClick={() => onAdd({ path, moved: true })}>
          Point it here
        </Button>
      )}
      <Button
        aria-label={`${movedFrom ? 'Add as new' : 'Add'} ${path}`}
        disabled={isBusy}
        onClick={() => onAdd({ path, moved: movedFrom ? false : undefined })}
      >
        {movedFrom ? 'Add as new' : 'Add'}
      </Button>
    </li>
  );
}

function Warning({ children }: { children: string }): ReactNode {
  return (
    <Callout tone="warn">
      <p className="text">
        <Prose>{children}</Prose>
      </p>
    </Callout>
  );
}

/** The checkouts under a machine's roots, each one tap from being a repo. */
export function CheckoutList({ runner, onAdded }: { runner: Runner; onAdded(repoId: string): void }): ReactNode {
  const [search, setSearch] = useState('');
  const idOf = useRequestIds();
  const { data, error } = useQuery({
    queryKey: ['checkouts', runner.id, runner.roots],
    queryFn: () => client.call('GET /v1/runners/{id}/checkouts', { id: runner.id }),
    ...READ_ONCE,
  });
  const add = useAction({
    async mutationFn(wanted: Wanted) {
      const body = { ...wanted, id: idOf(wanted) };
      const repo = await client.call('POST /v1/runners/{id}/repos', { id: runner.id, body });
      await queryClient.invalidateQueries({ queryKey: ['repos'] });
      return repo;
    },
  });
  const onAdd = (wanted: Wanted): void =>
    add.mutate(wanted, { onSuccess: ({ id, notes }) => notes.length === 0 && onAdded(id) });

  if (add.data?.notes.length) {
    const { id, name, path, notes } = add.data;
    return (
      <>
        <Warning>{[`${name} is now at ${path}.`, ...notes].join('\n')}</Warning>
        <Button onClick={() => onAdded(id)}>Continue</Button>
      </>
    );
  }
  if (!data) return <Pending error={error} />;

  const typed = search.trim();
  const words = typed.toLowerCase().replace(/^~|\/+$/g, '');
  const shown = data.items.filter(({ path }) => path.toLowerCase().includes(words));
  return (
    <>
      {data.roots.map(({ path, problem }) => problem && <Warning key={path}>{problem}</Warning>)}
      <PlainForm onSend={() => shown.length === 0 && onAdd({ path: typed })}>
        <Field
          label="Search, or give a path"
          autoCapitalize="none"
          autoCorrect="off"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </PlainForm>
      <ErrorNote error={add.error} />
      <ul className="card">
        {shown.map((checkout) => (
          <CheckoutRow key={checkout.path} checkout={checkout} isBusy={add.isPending} onAdd={onAdd} />
        ))}
        {shown.length === 0 && (
          <li className="row checkout-row">
            <div>
              <p>
                {typed
                  ? 'No checkout that was found has that in its path.'
                  : `No checkout to add was found under ${runner.roots?.join(' or ')}. Clone one from a git URL.`}
              </p>
            </div>
            {typed && (
              <Button disabled={add.isPending} onClick={() => onAdd({ path: typed })}>
                Add this path
              </Button>
            )}
          </li>
        )}
      </ul>
      {data.truncated && <p className="hint">There are too many folders to list. For another, give its path.</p>}
    </>
  );
}
