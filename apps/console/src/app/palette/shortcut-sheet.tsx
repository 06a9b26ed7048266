import type { ReactNode } from 'react';
import { Modal } from '../../ui/modal.tsx';
import { Keycaps } from './keycaps.tsx';
import { PALETTE_KEYS } from './keys.ts';
import type { ActionGroup } from './shortcuts.ts';

/** Keys that other parts of the console handle themselves. */
const OTHERS: ActionGroup = {
  heading: 'Other keys',
  actions: [
    { label: 'Command palette', keys: PALETTE_KEYS },
    { label: 'Leave the terminal', keys: 'F6' },
    { label: 'Next inbox card', keys: 'j' },
    { label: 'Previous inbox card', keys: 'k' },
    { label: 'Send a message', keys: 'Enter' },
    { label: 'New line', keys: 'Shift Enter' },
  ],
};

export function ShortcutSheet({ shortcuts, onClose }: { shortcuts: ActionGroup[]; onClose(): void }): ReactNode {
  const description = 'Press G, then the second key. In a text box or the terminal, your keys are only typed.';
  return (
    <Modal title="Keyboard shortcuts" description={description} onClose={onClose}>
      <div className="sheet">
        {[...shortcuts.toReversed(), OTHERS].map(({ heading, actions }) => (
          <section key={heading}>
            <h3>{heading}</h3>
            <dl>
              {actions.map(({ label, keys = '' }) => (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>
                    <Keycaps keys={keys} />
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Modal>
  );
}
