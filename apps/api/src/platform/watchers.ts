import type { Person } from '@farhand/protocol';

/** The watchers on other nodes. */
export interface OtherNodesWatchers {
  find(timelineId: string): Person[];
  tell(timelineId: string, people: Person[]): void;
}

function distinct(people: Iterable<Person>): Person[] {
  return [...new Map(Array.from(people, (person) => [person.id, person])).values()];
}

/** Who has a session's timeline or terminal open now. */
export class Watchers {
  otherNodes: OtherNodesWatchers | undefined;
  readonly #bySession = new Map<string, Set<Person>>();

  add(sessionId: string, person: Person, until: AbortSignal): void {
    if (until.aborted) return;
    const watching = this.#bySession.get(sessionId) ?? new Set();
    this.#bySession.set(sessionId, watching.add(person));
    this.otherNodes?.tell(sessionId, distinct(watching));
    until.addEventListener('abort', () => {
      watching.delete(person);
      if (watching.size === 0) this.#bySession.delete(sessionId);
      this.otherNodes?.tell(sessionId, distinct(watching));
    });
  }

  of(sessionId: string): Person[] {
    return distinct([...(this.#bySession.get(sessionId) ?? []), ...(this.otherNodes?.find(sessionId) ?? [])]);
  }

  /** This node's own, by session. */
  here(): [string, Person[]][] {
    return Array.from(this.#bySession, ([sessionId, watching]) => [sessionId, distinct(watching)]);
  }
}
