import type { Person } from '@farhand/protocol';

/** Who has a session's timeline or terminal open now. */
export class Watchers {
  readonly #bySession = new Map<string, Set<Person>>();

  add(sessionId: string, person: Person, until: AbortSignal): void {
    if (until.aborted) return;
    const watching = this.#bySession.get(sessionId) ?? new Set();
    this.#bySession.set(sessionId, watching.add(person));
    until.addEventListener('abort', () => {
      watching.delete(person);
      if (watching.size === 0) this.#bySession.delete(sessionId);
    });
  }

  of(sessionId: string): Person[] {
    return [...new Map([...(this.#bySession.get(sessionId) ?? [])].map((person) => [person.id, person])).values()];
  }
}
