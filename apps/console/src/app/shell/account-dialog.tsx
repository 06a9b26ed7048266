import type { Me } from '@farhand/protocol';
import { useMutation } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { LogOut, Monitor, Moon, Settings, Sun } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { signOut } from '../../shared/account/sign-out.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Choice } from '../../ui/choice.tsx';
import { Modal } from '../../ui/modal.tsx';
import { applyTheme, savedTheme, type Theme } from '../theme.ts';

export function AccountDialog({ me, onClose }: { me: Me; onClose(): void }): ReactNode {
  const [theme, setTheme] = useState(savedTheme);
  const leave = useMutation({ mutationFn: signOut });

  function choose(next: Theme): void {
    applyTheme(next);
    setTheme(next);
  }

  return (
    <Modal title={me.user.name} description={`${me.user.email} · ${me.role} in ${me.org.name}`} onClose={onClose}>
      <Choice<Theme>
        label="Theme"
        value={theme}
        onChange={choose}
        options={[
          { value: 'system', label: 'System', icon: Monitor },
          { value: 'light', label: 'Light', icon: Sun },
          { value: 'dark', label: 'Dark', icon: Moon },
        ]}
      />
      <ErrorNote error={leave.error} />
      <footer>
        <Link className="button" data-look="plain" to="/settings" onClick={onClose}>
          <Settings /> Settings
        </Link>
        <Button icon={LogOut} disabled={leave.isPending} onClick={() => leave.mutate()}>
          Sign out
        </Button>
      </footer>
    </Modal>
  );
}
