import '../../ui/palette-list.css';
import './model-dialog.css';
import { Command as Menu } from 'cmdk';
import { type ReactNode, useState } from 'react';
import { Modal } from '../../ui/modal.tsx';

/** More than this are searched, and not read through. */
export const MAX_MODELS_IN_MENU = 12;

type Props = { models: string[]; current: string | undefined; onChoose(model: string): void; onClose(): void };

/** Every typed word must be in a model's name. The current one comes first. */
export function ModelDialog({ models, current, onChoose, onClose }: Props): ReactNode {
  const [typed, setTyped] = useState('');
  const words = typed.toLowerCase().split(/\s+/);
  const found = [...new Set(current ? [current, ...models] : models)].filter((name) =>
    words.every((word) => name.toLowerCase().includes(word)),
  );
  return (
    <Modal bare title="Choose a model" description="Type to narrow the list, and press Enter." onClose={onClose}>
      <Menu className="palette model-list" label="Model" loop shouldFilter={false} vimBindings={false}>
        <Menu.Input data-autofocus placeholder="Search the models…" value={typed} onValueChange={setTyped} />
        <Menu.List label="Models">
          {found.map((name) => (
            <Menu.Item
              key={name}
              value={name}
              onSelect={() => {
                onClose();
                if (name !== current) onChoose(name);
              }}
            >
              {name}
              {name === current && <small>Current</small>}
            </Menu.Item>
          ))}
          <Menu.Empty>No model has that in its name.</Menu.Empty>
        </Menu.List>
      </Menu>
    </Modal>
  );
}
