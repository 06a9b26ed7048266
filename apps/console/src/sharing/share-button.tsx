import { UserPlus } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useMe } from '../api/queries.ts';
import { IconButton } from '../ui/button.tsx';
import type { Shared } from './share-dialog.tsx';

const ShareDialog = lazy(async () => ({ default: (await import('./share-dialog.tsx')).ShareDialog }));

/** Only the owner of the machine shares. */
export function ShareButton({ ownerId, ...shared }: Shared & { ownerId: string }): ReactNode {
  const [open, setOpen] = useState(false);
  const me = useMe().data;
  if (me?.user.id !== ownerId || me.readOnly) return null;
  return (
    <>
      <IconButton label={`Share ${shared.name}`} icon={UserPlus} onClick={() => setOpen(true)} />
      <Suspense>{open && <ShareDialog me={me} {...shared} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
