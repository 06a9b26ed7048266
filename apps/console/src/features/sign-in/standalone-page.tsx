import './sign-in.css';
import { type ReactNode, useEffect } from 'react';
import { Logo } from '../../ui/logo.tsx';

/** A page with one thing to do, and no navigation. */
export function StandalonePage({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useEffect(() => {
    document.title = title.includes('Farhand') ? title : `${title} · Farhand`;
  }, [title]);
  return (
    <main className="sign-in">
      <Logo size={40} />
      <h1>{title}</h1>
      {children}
    </main>
  );
}
