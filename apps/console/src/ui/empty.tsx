import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { ErrorNote } from './callout.tsx';

type Props = { icon: LucideIcon; title: string; children: ReactNode };

/** `children` say what to do next. */
export function Empty({ icon: Icon, title, children }: Props): ReactNode {
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Shown while data loads, or with the error if it did not. */
export function Pending({ error = null, children }: { error?: Error | null; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      {error ? (
        <ErrorNote error={error} />
      ) : (
        <p className="loading" role="status">
          Loading…
        </p>
      )}
      {children}
    </div>
  );
}
