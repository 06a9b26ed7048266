import { repoLabel } from '@farhand/protocol';
import type { ComponentProps, ReactNode } from 'react';
import { useRunners } from '../../api/queries.ts';
import { useDrivableRepos } from '../people/access.ts';

type Props = Omit<ComponentProps<'select'>, 'value' | 'onChange'> & {
  value: string | null;
  onChange(repoId: string): void;
};

/** Repos, grouped by machine. */
export function RepoSelect({ value, onChange, ...rest }: Props): ReactNode {
  const repos = useDrivableRepos() ?? [];
  const runners = useRunners().data ?? [];
  const known = repos.some((repo) => repo.id === value);
  return (
    <select {...rest} value={known ? (value ?? '') : ''} onChange={(event) => onChange(event.target.value)}>
      {!known && (
        <option value="" disabled>
          Choose a repo
        </option>
      )}
      {runners.map((runner) => {
        const own = repos.filter((repo) => repo.runnerId === runner.id);
        if (own.length === 0) return null;
        return (
          <optgroup key={runner.id} label={runner.name}>
            {own.map((repo) => (
              <option key={repo.id} value={repo.id}>
                {repos.some((other) => other !== repo && other.name === repo.name) ? repoLabel(repo) : repo.name}
              </option>
            ))}
          </optgroup>
        );
      })}
    </select>
  );
}
