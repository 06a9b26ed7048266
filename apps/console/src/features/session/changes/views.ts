import type { DiffQuery } from '@farhand/protocol';

/** What the Changes pane compares, as the address names it: `all`, `uncommitted`, or a turn's id. */
export type ChangesView = string;

export const turnOf = (view: ChangesView): string | undefined =>
  view === 'all' || view === 'uncommitted' ? undefined : view;

export function queryOf(view: ChangesView): Pick<DiffQuery, 'scope' | 'turn'> {
  return view === 'uncommitted' ? { scope: view } : { turn: turnOf(view) };
}
