import '../../shared/sessions/start-form.css';
import type { Repo } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { readSaved, save } from '../../lib/storage.ts';
import { modeWords } from '../../shared/sessions/mode-words.ts';
import { Select } from '../../ui/form.tsx';
import { ModelField } from './model-field.tsx';

type ModelAndMode = { model: string | undefined; mode: string | undefined; fields: ReactNode };

/** For a session that is about to start. A repo's model is remembered, and a looser mode never is. */
export function useModelAndMode(repo: Repo | undefined, engine = '', firstMode?: string): ModelAndMode {
  const [changes, setChanges] = useState<Record<string, string>>({});
  const [modelKey, modeKey] = [`model:${repo?.id}:${engine}`, `mode:${repo?.id}:${engine}`];
  const { models = [], modes = [] } = repo?.choices[engine] ?? {};
  const model = models.find((each) => each === (changes[modelKey] ?? readSaved('localStorage', modelKey, '')));
  const mode = modes.find((each) => each === (changes[modeKey] ?? firstMode)) ?? modes[0];
  function chooseModel(name: string): void {
    setChanges({ ...changes, [modelKey]: name });
    save('localStorage', modelKey, name || null);
  }

  const fields = (
    <>
      {modes.length + models.length > 0 && (
        <div className="start-choices">
          <ModelField models={models} model={model ?? ''} onChange={chooseModel} />
          {modes.length > 0 && (
            <Select
              label="Permissions"
              options={Object.fromEntries(modes.map((each) => [each, modeWords(each)]))}
              value={mode}
              onChange={(event) => setChanges({ ...changes, [modeKey]: event.target.value })}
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
  return { model, mode, fields };
}
