import './todos.css';
import type { Todo } from '@farhand/protocol';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Circle, CircleCheck, CircleDot, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { watched } from '../../api/watched.ts';
import { Fold } from '../../shared/timeline/fold.tsx';
import type { EventOf } from '../../shared/timeline/rows.ts';
import { ErrorNote } from '../../ui/callout.tsx';

const LOOKS: Record<Todo['status'], [label: string, icon: LucideIcon]> = {
  pending: ['To do', Circle],
  in_progress: ['In progress', CircleDot],
  completed: ['Done', CircleCheck],
};

const isDone = ({ status }: Todo): boolean => status === 'completed';
const wordsOf = ({ id, text }: Todo): string => text ?? `Item ${id}`;
const progressOf = (items: Todo[]): string => `${items.filter(isDone).length} of ${items.length} done`;

/**
 * The list as the event numbered `seq` left it, or else as it is now. The server tells, since the events that made its
 * items may be on pages that are not loaded.
 */
function useTodos(id: string, seq?: number, agentId?: string): { items?: Todo[]; error: Error | null } {
  const { data, error } = useQuery({
    queryKey: ['todos', id, seq, agentId],
    queryFn: watched(
      (api) => api.call('GET /v1/sessions/{id}/todos', { id, query: { before: seq && seq + 1, agentId } }),
      { isFinal: () => Boolean(seq) },
    ),
    placeholderData: keepPreviousData,
    staleTime: seq ? Number.POSITIVE_INFINITY : 0,
    gcTime: 0,
  });
  return { items: data?.items, error };
}

function Checklist({ items }: { items: Todo[] }): ReactNode {
  return (
    <ul className="checklist">
      {items.map((item) => {
        const [label, Icon] = LOOKS[item.status] ?? LOOKS.pending;
        return (
          <li key={item.id} data-status={item.status}>
            <Icon role="img" aria-label={label} />
            <span className="text">{wordsOf(item)}</span>
          </li>
        );
      })}
    </ul>
  );
}

/** `event` is the list's latest change. */
export function TodoRow({ sessionId, event }: { sessionId: string; event: EventOf<'todos.changed'> }): ReactNode {
  const { items, error } = useTodos(sessionId, event.seq, event.data.agentId);
  return (
    <section className="card todos" aria-label="Todo list">
      <header>
        <strong>Todo list</strong>
        <small>{items && (items.length > 0 ? progressOf(items) : 'Empty')}</small>
      </header>
      {items && <Checklist items={items} />}
      <ErrorNote error={error} />
    </section>
  );
}

/** One line that stays in sight while the list's own row scrolls away. `seq` is its latest change, if that is loaded. */
export function CurrentTodos({ sessionId, seq }: { sessionId: string; seq: number | undefined }): ReactNode {
  const { items = [] } = useTodos(sessionId, seq);
  const current = items.find(({ status }) => status === 'in_progress') ?? items.find((item) => !isDone(item));
  if (!current) return null;
  return (
    <section className="current-todos" aria-label="Progress">
      <Fold title={progressOf(items)} preview={wordsOf(current)}>
        <Checklist items={items} />
      </Fold>
    </section>
  );
}
