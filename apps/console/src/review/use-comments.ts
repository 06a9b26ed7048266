import { useEffect, useMemo } from 'react';
import { newId } from '../api/new-id.ts';
import { Store, useStore } from '../api/store.ts';
import { readSaved, save } from '../ui/saved.ts';
import type { Comment } from './comments.ts';
import type { CodeLine } from './patch-lines.ts';

/** One session's unsent comments, kept in this browser. */
export class Comments extends Store<Comment[]> {
  /** The comment that was opened last, which takes the focus. */
  opened: string | undefined;
  readonly #key: string;

  constructor(sessionId: string) {
    super(readSaved<Comment[]>('localStorage', `comments:${sessionId}`, []));
    this.#key = `comments:${sessionId}`;
  }

  add(path: string, line: CodeLine): void {
    this.opened = newId();
    this.#change((all) => [...all, { id: this.opened as string, path, line, text: '', editing: true }]);
  }

  edit(id: string, change: Partial<Comment>): void {
    if (change.editing) this.opened = id;
    this.#change((all) => all.map((comment) => (comment.id === id ? { ...comment, ...change } : comment)));
  }

  remove(...ids: string[]): void {
    this.#change((all) => all.filter(({ id }) => !ids.includes(id)));
  }

  readonly reload = (): void => this.set(readSaved('localStorage', this.#key, this.get()));

  /** From what is saved, so that another tab's comments are not overwritten. */
  #change(change: (all: Comment[]) => Comment[]): void {
    const all = change(readSaved('localStorage', this.#key, this.get()));
    save('localStorage', this.#key, all);
    this.set(all);
  }
}

export function useComments(sessionId: string): [Comments, Comment[]] {
  const comments = useMemo(() => new Comments(sessionId), [sessionId]);
  // Comments that another tab has sent must not be sent again from this one.
  useEffect(() => {
    addEventListener('storage', comments.reload);
    return () => removeEventListener('storage', comments.reload);
  }, [comments]);
  return [comments, useStore(comments)];
}
