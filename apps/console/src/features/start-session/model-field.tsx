import { Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { MAX_MODELS_IN_MENU, ModelDialog } from '../../shared/sessions/model-dialog.tsx';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/form.tsx';

/** It has a space, which no model's name has. */
const DEFAULT = 'Default model';

/** An empty `model` is the engine's default. */
type Props = { models: string[]; model: string; onChange(model: string): void };

export function ModelField({ models, model, onChange }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  if (models.length <= MAX_MODELS_IN_MENU) {
    const options = { '': 'Default', ...Object.fromEntries(models.map((each) => [each, each])) };
    return <Select label="Model" options={options} value={model} onChange={(event) => onChange(event.target.value)} />;
  }
  const current = model || DEFAULT;
  return (
    <div className="field model-field">
      Model
      <Button aria-label={`Model: ${current}`} aria-haspopup="dialog" title={current} onClick={() => setOpen(true)}>
        <span className="clip">{current}</span>
        <Search />
      </Button>
      {open && (
        <ModelDialog
          models={[DEFAULT, ...models]}
          current={current}
          onChoose={(name) => onChange(name === DEFAULT ? '' : name)}
          onClose={() => setOpen(false)}
        />
      )}
    </div>
  );
}
