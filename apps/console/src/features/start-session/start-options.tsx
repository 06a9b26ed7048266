import '../../shared/sessions/start-form.css';
import type { Repo, StartSession } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { readSaved, save } from '../../lib/storage.ts';
import type { StartFolder } from '../../shared/sessions/open-start-dialog.ts';
import { useBranchOptions } from './branch-options.tsx';
import { useModelAndMode } from './use-model-and-mode.tsx';

type StartOptions = { options: StartSession; fields: ReactNode; isComplete: boolean };

/** Where and how a session runs. A repo's choice of a worktree is remembered. */
export function useStartOptions(repo: Repo | undefined, engine = '', folder?: StartFolder): StartOptions {
  const [changes, setChanges] = useState<Record<string, string>>({});
  const key = `worktree:${repo?.id}`;
  function choose(value: string): void {
    setChanges({ ...changes, [key]: value });
    save('localStorage', key, value || null);
  }

  const inWorktree = !folder && (changes[key] ?? readSaved('localStorage', key, '')) !== '';
  const branch = useBranchOptions(inWorktree ? repo : undefined);
  const { model, mode, fields: choiceFields } = useModelAndMode(repo, engine);
  const fields = (
    <>
      {!folder && (
        <label className="start-worktree">
          <input type="checkbox" checked={inWorktree} onChange={(event) => choose(event.target.checked ? 'yes' : '')} />
          <span>
            New git worktree
            <small>Its own folder and branch, so that sessions do not collide.</small>
          </span>
        </label>
      )}
      {inWorktree && branch.fields}
      {choiceFields}
    </>
  );
  const place = inWorktree ? branch.options : folder?.place;
  return { options: { ...place, model, mode }, fields, isComplete: !inWorktree || branch.isComplete };
}
