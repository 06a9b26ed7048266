import type { EventData } from '@farhand/protocol';
import { type ParsedEvent, todoAt } from '../../transcripts/format.ts';
import { asId, asObject, asObjects, asString, type Json } from '../../transcripts/json.ts';

type Item = EventData<'todos.changed'>['items'][number];

const STATUSES = new Map<unknown, Item['status']>([
  ['pending', 'pending'],
  ['in_progress', 'in_progress'],
  ['completed', 'completed'],
  ['deleted', 'removed'],
]);

function changed(callId: unknown, whole: boolean, items: Item[]): ParsedEvent[] {
  return [{ event: { type: 'todos.changed', data: { callId: asId(callId), whole, items } } }];
}

/** What a `user` entry's tool result says of the todo list: TodoWrite's has all of it, and TaskCreate's and TaskUpdate's one item. */
export function readTodoResult(entry: Json): ParsedEvent[] {
  const result = asObjects(asObject(entry.message).content).find(({ type }) => type === 'tool_result');
  if (!result || result.is_error === true) return [];
  const { newTodos, task, taskId, statusChange } = asObject(entry.toolUseResult);
  if (Array.isArray(newTodos)) {
    const items = asObjects(newTodos).map(({ content, status }, index) => todoAt(index, content, status));
    return changed(result.tool_use_id, true, items);
  }
  // TaskGet gives an item too, with its status.
  const { id, subject, status: known } = asObject(task);
  if (asId(id) && asString(subject) && known === undefined)
    return changed(result.tool_use_id, false, [{ id: asId(id), text: asString(subject), status: 'pending' }]);
  const status = STATUSES.get(asObject(statusChange).to);
  return asId(taskId) && status ? changed(result.tool_use_id, false, [{ id: asId(taskId), status }]) : [];
}

/** An item's new wording is only in the call. */
export function readTodoCall({ type, id, name, input }: Json): ParsedEvent[] {
  const { taskId, subject } = asObject(input);
  if (type !== 'tool_use' || name !== 'TaskUpdate' || !asId(taskId) || !asString(subject)) return [];
  return changed(id, false, [{ id: asId(taskId), text: asString(subject) }]);
}
