import './people.css';
import type { Person } from '@farhand/protocol';
import type { ReactNode } from 'react';

export function Avatar({ person }: { person: Person }): ReactNode {
  return (
    <span className="avatar" aria-hidden>
      {[...person.name][0]}
    </span>
  );
}
