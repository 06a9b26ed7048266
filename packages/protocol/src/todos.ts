import { z } from 'zod';

/** An item of an agent's own todo list. */
export const Todo = z.object({
  id: z.string(),
  /** Null if the timeline has changes to the item, but not its making. */
  text: z.string().nullable(),
  status: z.enum(['pending', 'in_progress', 'completed']),
});
export type Todo = z.infer<typeof Todo>;

export const TodoList = z.object({ items: z.array(Todo) });
export type TodoList = z.infer<typeof TodoList>;
