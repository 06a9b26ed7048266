import '../../shared/sessions/start-form.css';
import type { Repo, StartSession } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { readSaved, save } from '../../lib/storage.ts';
import { modeWords } from '../../shared/sessions/mode-words.ts';
import type { StartFolder } from '../../shared/sessions/open-start-dialog.ts';
import { Select } from '../../ui/form.tsx';
import { useBranchOptions } from './branch-options.tsx';
import { ModelField } from './model-field.tsx';

type StartOptions = { options: StartSession; fields: ReactNode; isComplete: boolean };

/** Where and how a session runs. A repo's worktree and model are remembered, and a looser mode never is. */
export function useStartOptions(repo: Repo | undefined, engine = '', folder?: StartFolder): StartOptions {
  const [changes, setChanges] = useState<Record<string, string>>({});
  const keys = {
    worktree: `worktree:${repo?.id}`,
    model: `model:${repo?.id}:${engine}`,
    mode: `mode:${repo?.id}:${engine}`,
  };
  const chosen = (key: string): string => changes[key] ?? readSaved('localStorage', key, '');
  function choose(key: string, value: string): void {
    setChanges({ ...changes, [key]: value });
    if (key !== keys.mode) save('localStorage', key, value || null);
  }

  const { models = [], modes = [] } = repo?.choices[engine] ?? {};
  const inWorktree = !folder && chosen(keys.worktree) !== '';
  const branch = useBranchOptions(inWorktree ? repo : undefined);
  const model = models.find((each) => each === chosen(keys.model));
  const mode = modes.find((each) => each === chosen(keys.mode)) ?? modes[0];
  const fields = (
    <>
      {!folder && (
        <label className="start-worktree">
          <input
            type="checkbox"
            checked={inWorktree}
            onChange={(event) => choose(keys.worktree, event.target.checked ? 'yes' : '')}
          />
          <span>
            New git worktree
            <small>Its own folder and branch, so that sessions do not collide.</small>
          </span>
        </label>
      )}
      {inWorktree && branch.fields}
      {modes.length + models.length > 0 && (
        <div className="start-choices">
          <ModelField models={models} model={model ?? ''} onChange={(name) => choose(keys.model, name)} />
          {modes.length > 0 && (
            <Select
              label="Permissions"
              options={Object.fromEntries(modes.map((each) => [each, modeWords(each)]))}
              value={mode}
              onChange={(event) => choose(keys.mode, event.target.value)}
            />
          )}
        </div>
      )}
      {modes.length === 1 && models.length === 0 && (
        <p className="field-note">
          To offer more, run <code>farhand repo add</code> there with <code>--models</code> or <code>--modes</code>.
        </p>
      )}
    </>
  );
  const place = inWorktree ? branch.options : folder?.place;
  return { options: { ...place, model, mode }, fields, isComplete: !inWorktree || branch.isComplete };
}
