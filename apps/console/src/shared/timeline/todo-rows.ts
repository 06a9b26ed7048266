import type { EventData } from '@farhand/protocol';
import { originOf, type Row } from './rows.ts';

type Change = EventData<'todos.changed'>;
/** `isBehind` once a prompt has come after its row. */
type List = { row: Row; last: Change; isBehind?: boolean };

function isAnotherList(last: Change, next: Change): boolean {
  if (last.imported !== next.imported) return true;
  return last.whole && next.whole && !next.items.some(({ text }) => last.items.some((item) => item.text === text));
}

/**
 * A todo list has one row, which holds its latest change and stands for the calls that made them. It keeps its place
 * through a turn, and moves down to a later turn that changes it.
 */
export function joinTodos(rows: Row[]): Row[] {
  const kept = new Set<Row>();
  const lists = new Map<string | undefined, List>();
  const listOfCall = new Map<string, Row>();
  for (const row of rows) {
    const { event } = row;
    const { agentId } = originOf(event);
    let list = lists.get(agentId);
    if (event.type === 'conversation.changed' && event.data.from && event.data.cause !== 'fork') lists.clear();
    if (event.type === 'user.message' && list) list.isBehind = true;
    if (event.type !== 'todos.changed') {
      kept.add(row);
      continue;
    }
    if (!list || isAnotherList(list.last, event.data)) list = { row, last: event.data };
    if (list.isBehind) kept.delete(list.row);
    list.row.event = event;
    kept.add(list.row);
    lists.set(agentId, { row: list.row, last: event.data });
    listOfCall.set(event.data.callId, list.row);
  }
  return [...kept].filter(({ event, result }) => {
    if (event.type !== 'tool.call' && event.type !== 'tool.result') return true;
    const list = listOfCall.get(event.data.callId);
    // The list would not say that a call failed.
    if (!list || (event.type === 'tool.result' ? event : result)?.data.isError) return true;
    list.covers ??= [];
    list.covers.push(event.seq);
    return false;
  });
}
