import '../../../shared/sessions/session-menu.css';
import { Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactNode } from 'react';
import { IconButton } from '../../../ui/button.tsx';

export type StepItem = { label: string; icon: LucideIcon; disabled: boolean; run(): void };

export function StepsMenu({ items }: { items: StepItem[] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <IconButton label="More for this branch" icon={Ellipsis} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="session-menu" align="end" sideOffset={4} collisionPadding={8}>
          {items.map(({ label, icon: Icon, disabled, run }) => (
            <DropdownMenu.Item key={label} disabled={disabled} onSelect={run}>
              <Icon />
              {label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
