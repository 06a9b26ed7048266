import { type Route, route } from '../../http/route.ts';
import { readTodos } from './read.ts';

export const todoRoutes: Route[] = [
  route('GET /v1/sessions/{id}/todos', (ctx, { id, query }) => readTodos(ctx, id(), query)),
];
