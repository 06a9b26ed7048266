import './palette.css';
import type { ReactNode } from 'react';

export function Keycaps({ keys }: { keys: string }): ReactNode {
  return (
    <span className="keycaps">
      {keys.split(' ').map((key) => (
        <kbd key={key}>{key.length === 1 ? key.toUpperCase() : key}</kbd>
      ))}
    </span>
  );
}
