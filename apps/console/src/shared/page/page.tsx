import { Link } from '@tanstack/react-router';
import { ChevronLeft } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useInboxCount } from '../../api/queries.ts';

type Props = {
  title: string;
  /** The list that this page is an item of. */
  parent?: { to: '/inbox' | '/sessions' | '/chats' | '/machines'; label: string };
  actions?: ReactNode;
  /** All of its content scrolls, under the header. */
  scrolls?: boolean;
  children: ReactNode;
};

export function Page({ title, parent, actions, scrolls, children }: Props): ReactNode {
  const count = useInboxCount();
  useEffect(() => {
    document.title = `${count ? `(${count}) ` : ''}${title} · Farhand`;
  }, [title, count]);

  return (
    <div className="page" data-detail={parent && ''}>
      <header className="page-header">
        {parent && (
          <Link
            to={parent.to}
            className="page-parent"
            aria-label={`Back to ${parent.label}`}
            activeOptions={{ exact: true }}
          >
            <ChevronLeft />
            <span>{parent.label}</span>
          </Link>
        )}
        <h1 className="clip">{title}</h1>
        {actions}
      </header>
      {scrolls ? <div className="scroll">{children}</div> : children}
    </div>
  );
}
