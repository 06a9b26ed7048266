import type { ReactNode } from 'react';
import { ErrorNote } from './callout.tsx';

/** `none` is shown in place of an empty list. */
type RowsProps<Item> = {
  query: { data?: Item[]; error: Error | null };
  none?: string;
  children(item: Item): ReactNode;
};

export function Rows<Item extends { id: string }>({ query, none, children }: RowsProps<Item>): ReactNode {
  if (!query.data) return <ErrorNote error={query.error} />;
  if (query.data.length === 0) return none && <p className="card row row-note">{none}</p>;
  return (
    <ul className="card">
      {query.data.map((item) => (
        <li key={item.id} className="row">
          {children(item)}
        </li>
      ))}
    </ul>
  );
}
