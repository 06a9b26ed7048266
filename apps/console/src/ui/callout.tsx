import { CircleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Prose } from './prose.tsx';
import type { Tone } from './status.tsx';

type Props = {
  tone: Tone;
  icon?: LucideIcon;
  title?: ReactNode;
  role?: 'alert' | 'note' | 'status';
  children?: ReactNode;
};

export function Callout({ tone, icon: Icon = CircleAlert, title, role = 'status', children }: Props): ReactNode {
  return (
    <div className="callout" data-tone={tone} role={role}>
      <Icon />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  );
}

export function ErrorNote({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  return (
    <Callout tone="bad" role="alert">
      <p className="text">
        <Prose>{error.message}</Prose>
      </p>
    </Callout>
  );
}
