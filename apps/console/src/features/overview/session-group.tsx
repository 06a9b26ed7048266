import type { Page, Session, Shelf } from '@farhand/protocol';
import { type ReactNode, useEffect, useState } from 'react';
import { usePaged } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { More } from '../../ui/more.tsx';
import { SessionRow } from './session-row.tsx';
import type { Resuming } from './use-resume.ts';

const ALL_UNREAD = 'The latest are under Unread.';

type Shared = { title: string; fresh: boolean; resuming: Resuming; action?: ReactNode };
type Props = Shared & { sessions: Session[]; count?: number; empty?: string; children?: ReactNode };

/** Draws nothing if it has neither sessions nor an `empty` text. */
export function SessionGroup({ title, sessions, count, empty, action, children, ...row }: Props): ReactNode {
  if (sessions.length === 0 && !empty) return null;
  return (
    <section className="group" aria-label={title}>
      <div className="shelf-header">
        <h2>
          {title} <small>{count}</small>
        </h2>
        {action}
      </div>
      <ul className="card">
        {sessions.map((session) => (
          <SessionRow key={session.id} session={session} {...row} />
        ))}
        {sessions.length === 0 && <li className="row row-note">{empty}</li>}
      </ul>
      {children}
    </section>
  );
}

/** `live` sessions go before the shelf's own. `isHere` is false for one that another group lists. */
type ShelfProps = Shared & { shelf: Shelf; first: Page<Session>; live?: Session[]; isHere(session: Session): boolean };

function WholeShelf({ shelf, first, live = [], isHere, ...group }: ShelfProps): ReactNode {
  const query = usePaged(['sessions', 'shelf', shelf], (api, page) =>
    api.call('GET /v1/overview/ended', { query: { ...page, shelf } }),
  );
  const older = query.data?.filter(({ id }) => !first.items.some((shown) => shown.id === id)) ?? [];
  const { isSuccess, fetchNextPage } = query;
  // Its first page is the one that was showing already.
  useEffect(() => {
    if (isSuccess) void fetchNextPage();
  }, [isSuccess, fetchNextPage]);
  return (
    <SessionGroup {...group} sessions={[...live, ...first.items, ...older].filter(isHere)} empty={ALL_UNREAD}>
      <More query={query} />
    </SessionGroup>
  );
}

/** The overview brings its first page, and the rest is read only when asked for. */
export function ShelfGroup(props: ShelfProps): ReactNode {
  const [whole, setWhole] = useState(false);
  if (whole) return <WholeShelf {...props} />;
  const { shelf: _, first, live = [], isHere, ...group } = props;
  return (
    <SessionGroup
      {...group}
      sessions={[...live, ...first.items].filter(isHere)}
      empty={first.next ? ALL_UNREAD : undefined}
    >
      {first.next && (
        <Button look="quiet" onClick={() => setWhole(true)}>
          Show older
        </Button>
      )}
    </SessionGroup>
  );
}
