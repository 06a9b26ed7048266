import { Link } from '@tanstack/react-router';
import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';

type Props = { sessionId: string; look?: 'plain' | 'primary'; children?: string };

export function TerminalLink({ sessionId, look = 'plain', children = 'Open the terminal' }: Props): ReactNode {
  return (
    <Link className="button" data-look={look} to="/sessions/$sessionId" params={{ sessionId }} hash="terminal">
      <SquareTerminal /> {children}
    </Link>
  );
}
