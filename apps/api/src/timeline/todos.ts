import type { TimelineEvent, Todo } from '@farhand/protocol';

/** Another conversation has its own list, and numbers its items anew. A fork goes on with the same one. */
export function dropsTodos({ type, data }: TimelineEvent): boolean {
  return type === 'conversation.changed' && data.from !== null && data.cause !== 'fork';
}

/** The todo list of the agent and of each subagent, as a timeline's events leave them. */
export class TodoLists {
  readonly #lists = new Map<string | undefined, Map<string, Todo>>();

  follow(event: TimelineEvent): void {
    if (dropsTodos(event)) this.#lists.clear();
    if (event.type !== 'todos.changed') return;
    const { agentId, whole, items } = event.data;
    const list = (!whole && this.#lists.get(agentId)) || new Map<string, Todo>();
    this.#lists.set(agentId, list);
    for (const { id, text, status } of items) {
      const known = list.get(id);
      if (status === 'removed') list.delete(id);
      else list.set(id, { id, text: text ?? known?.text ?? null, status: status ?? known?.status ?? 'pending' });
    }
  }

  of(agentId: string | undefined): Todo[] {
    return [...(this.#lists.get(agentId)?.values() ?? [])];
  }
}
