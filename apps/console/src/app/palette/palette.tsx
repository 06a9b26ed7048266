import '../../ui/palette-list.css';
import type { Me } from '@farhand/protocol';
import { useNavigate } from '@tanstack/react-router';
import { Command as Menu } from 'cmdk';
import { type ReactNode, useState } from 'react';
import { flushSync } from 'react-dom';
import { Modal } from '../../ui/modal.tsx';
import { type Command, type CommandGroup, useCommands } from './commands.ts';
import { Keycaps } from './keycaps.tsx';
import type { ActionGroup } from './shortcuts.ts';

const MAX_IN_GROUP = 12;

type Props = { me: Me; shortcuts: ActionGroup[]; onClose(): void };

const keyOf = ({ id, label }: Command): string => `${label} ${id ?? ''}`.trim();

/** Every typed word must be in the label or its note. Labels that begin with what was typed come first. */
function narrow(groups: CommandGroup[], typed: string): CommandGroup[] {
  const wanted = typed.toLowerCase();
  const words = wanted.split(/\s+/);
  const fits = ({ label, note = '', searchOnly, run }: Command): boolean =>
    Boolean(run) && (wanted ? words.every((word) => `${label} ${note}`.toLowerCase().includes(word)) : !searchOnly);
  const rank = (command?: Command): number => (command?.label.toLowerCase().startsWith(wanted) ? 0 : 1);
  return groups
    .map(({ heading, actions }) => ({
      heading,
      actions: actions
        .filter(fits)
        .sort((one, other) => rank(one) - rank(other))
        .slice(0, MAX_IN_GROUP),
    }))
    .filter(({ actions }) => actions.length > 0)
    .sort((one, other) => rank(one.actions[0]) - rank(other.actions[0]));
}

export function Palette({ me, shortcuts, onClose }: Props): ReactNode {
  const [typed, setTyped] = useState('');
  const [picked, setPicked] = useState<string>();
  const [opener] = useState(document.activeElement as HTMLElement | null);
  const navigate = useNavigate();
  const q = typed.trim();
  const groups = narrow(useCommands(me, shortcuts, q !== ''), q);
  if (q) {
    const run = (): void => void navigate({ to: '/search', search: { q } });
    groups.push({ heading: 'Search', actions: [{ label: `Search sessions and chats for “${q}”`, run }] });
  }
  // The first stays selected as the lists arrive, until the person picks another.
  const values = groups.flatMap(({ actions }) => actions.map(keyOf));
  const selected = values.find((value) => value === picked) ?? values[0];

  return (
    <Modal bare title="Command palette" description="Type to narrow the list, and press Enter." onClose={onClose}>
      <Menu
        className="palette"
        label="Command"
        loop
        shouldFilter={false}
        vimBindings={false}
        value={selected}
        onValueChange={(value) => setPicked(value === values[0] ? undefined : value)}
      >
        <Menu.Input data-autofocus placeholder="Go to, do or search…" value={typed} onValueChange={setTyped} />
        <Menu.List label="Commands">
          {groups.map(({ heading, actions }) => (
            <Menu.Group key={heading} heading={heading}>
              {actions.map((command) => (
                <Menu.Item
                  key={keyOf(command)}
                  value={keyOf(command)}
                  onSelect={() => {
                    // While the dialog is open, it takes back any focus that a command moves.
                    flushSync(onClose);
                    // The dialog gives it back a moment later, and a terminal that appeared meanwhile would take it.
                    opener?.focus();
                    command.run?.();
                  }}
                >
                  <span className="clip">{command.label}</span>
                  {command.note && <small className="clip">{command.note}</small>}
                  {command.keys && <Keycaps keys={command.keys} />}
                </Menu.Item>
              ))}
            </Menu.Group>
          ))}
        </Menu.List>
      </Menu>
    </Modal>
  );
}
