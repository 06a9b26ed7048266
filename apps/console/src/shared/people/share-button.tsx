import { UserPlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMe } from '../../api/queries.ts';
import { IconButton } from '../../ui/button.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import type { Shared } from './share-dialog.tsx';

const ShareDialog = lazyComponent(async () => (await import('./share-dialog.tsx')).ShareDialog);

/** Only the owner of the machine shares. */
export function ShareButton({ ownerId, ...shared }: Shared & { ownerId: string }): ReactNode {
  const [open, setOpen] = useState(false);
  const me = useMe().data;
  if (me?.user.id !== ownerId || me.readOnly) return null;
  return (
    <>
      <IconButton label={`Share ${shared.name}`} icon={UserPlus} onClick={() => setOpen(true)} />
      {open && <ShareDialog me={me} {...shared} onClose={() => setOpen(false)} />}{' '}
    </>
  );
}
