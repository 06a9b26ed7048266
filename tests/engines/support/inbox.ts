import { expect } from 'vitest';
import type { Api } from '../../support/api.ts';

/** One session's asks, as a person finds and answers them over HTTP. */
export function inboxOf(api: Api, sessionId: string) {
  const open = async (kind?: string) =>
    (await api.call('GET /v1/asks', { query: { state: 'open', sessionId } })).items.filter(
      (ask) => !kind || ask.kind === kind,
    );
  const read = ({ id }) => api.call('GET /v1/asks/{id}', { id });
  return {
    open,
    read,
    /** Waits for that many open asks of a kind, and gives them by title. */
    async raised(kind = 'permission', count = 1) {
      await expect.poll(() => open(kind)).toHaveLength(count);
      return (await open(kind)).sort((one, other) => one.title.localeCompare(other.title));
    },
    answer: ({ id }, answer: object) => api.post(`/v1/asks/${id}/answer`, answer),
    becomes: (ask, state: object) => expect.poll(() => read(ask)).toMatchObject(state),
    empties: () => expect.poll(() => open()).toEqual([]),
  };
}
