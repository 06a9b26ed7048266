import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from './button.tsx';
import { lazyComponent } from './lazy-component.tsx';

const Confirm = lazyComponent(async () => (await import('./confirm.tsx')).Confirm);

type Props = { label: string; action: string; run(): Promise<unknown>; children: ReactNode };

/** A delete button that asks first. `children` say what would be lost. */
export function ConfirmButton({ label, ...confirm }: Props): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton label={label} icon={Trash2} onClick={() => setAsking(true)} />
      {asking && <Confirm title={`${label}?`} onClose={() => setAsking(false)} {...confirm} />}{' '}
    </>
  );
}
