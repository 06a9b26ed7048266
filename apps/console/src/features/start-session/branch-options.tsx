import type { Branches, Repo, StartSession } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { GitBranch, GitBranchPlus } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { client } from '../../api/client.ts';
import { ErrorNote } from '../../ui/callout.tsx';
import { Choice } from '../../ui/choice.tsx';
import { Field, Select } from '../../ui/form.tsx';

type Options = Pick<StartSession, 'worktree' | 'base' | 'checkout'>;

const KINDS = [
  { value: 'new', label: 'New branch', icon: GitBranchPlus },
  { value: 'existing', label: 'Existing branch', icon: GitBranch },
];

/** On a phone these fields would appear under the dialog's footer. The keyboard's place stays in sight. */
function showIfAskedFor(fields: HTMLElement | null): void {
  if (document.activeElement?.closest('.start-worktree')) fields?.scrollIntoView({ block: 'nearest' });
}

/** The default comes first. */
function baseOptions(branches: Branches | undefined): Record<string, string> {
  const usual = branches?.default;
  const first = usual
    ? [usual, `${usual} (${branches.defaultIsGuess ? 'checked out' : 'default'})`]
    : ['', branches ? 'The current commit' : 'The default branch'];
  const others = branches?.items.flatMap(({ name }) => (name === usual ? [] : [[name, name]])) ?? [];
  return Object.fromEntries([first, ...others]);
}

/** Which branch a worktree is on, and which it starts from. With no repo, the machine is not asked. */
export function useBranchOptions(repo: Repo | undefined): { options: Options; fields: ReactNode; isComplete: boolean } {
  const listId = useId();
  const [kind, setKind] = useState('new');
  const [name, setName] = useState('');
  const [existing, setExisting] = useState('');
  const [bases, setBases] = useState<Record<string, string>>({});
  const repoId = repo?.id ?? '';
  const { data: branches, error } = useQuery({
    queryKey: ['branches', repoId],
    queryFn: () => client.call('GET /v1/repos/{id}/branches', { id: repoId }),
    enabled: repo !== undefined,
    refetchInterval: false,
    gcTime: 0,
  });
  const isNew = kind === 'new';
  const checkout = existing.trim();
  const joined = isNew ? undefined : branches?.items.find((branch) => branch.name === checkout)?.worktree;
  const base = bases[repoId] ?? branches?.default ?? '';
  const typing = { autoCapitalize: 'none', autoComplete: 'off', spellCheck: false };

  const fields = (
    <>
      <Choice label="Work on" options={KINDS} value={kind} onChange={setKind} />
      <div className="start-choices start-branches" ref={showIfAskedFor}>
        {isNew ? (
          <Field
            {...typing}
            label="Branch (optional)"
            required={false}
            placeholder="Named after the prompt"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        ) : (
          <Field
            {...typing}
            label="Branch"
            list={listId}
            placeholder="Local or on the remote"
            value={existing}
            onChange={(event) => setExisting(event.target.value)}
          />
        )}
        {!joined && (
          <Select
            label={isNew ? 'Start from' : 'Base branch'}
            options={baseOptions(branches)}
            value={base}
            onChange={(event) => setBases({ ...bases, [repoId]: event.target.value })}
          />
        )}
      </div>
      {!isNew && (
        <datalist id={listId}>
          {branches?.items.map(
            (branch) => branch.name !== branches.current && <option key={branch.name} value={branch.name} />,
          )}
        </datalist>
      )}
      {joined && <p className="field-note">{`The worktree ${joined} has that branch, so the session starts there.`}</p>}
      <ErrorNote error={error} />
    </>
  );
  const place = isNew ? { worktree: name.trim() || true } : { checkout };
  return { options: { ...place, base: (!joined && base) || undefined }, fields, isComplete: isNew || checkout !== '' };
}
