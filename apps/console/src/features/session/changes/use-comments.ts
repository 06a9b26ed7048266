import { useMemo } from 'react';
import { newId } from '../../../lib/new-id.ts';
import { useStore } from '../../../lib/store.ts';
import { type UnsentStore, unsentStore } from '../../../shared/drafts/unsent-store.ts';
import type { Comment } from './comments.ts';
import type { CodeLine } from './patch-lines.ts';

/** One session's unsent comments, kept in this browser. */
export class Comments {
  /** The comment that was opened last, which takes the focus. */
  opened: string | undefined;
  readonly all: UnsentStore<Comment[]>;

  constructor(sessionId: string) {
    this.all = unsentStore<Comment[]>(`comments:${sessionId}`, []);
  }

  add(path: string, line: CodeLine): void {
    this.opened = newId();
    this.all.set([...this.all.get(), { id: this.opened, path, line, text: '', editing: true }]);
  }

  edit(id: string, change: Partial<Comment>): void {
    if (change.editing) this.opened = id;
    this.all.set(this.all.get().map((comment) => (comment.id === id ? { ...comment, ...change } : comment)));
  }

  remove(...ids: string[]): void {
    this.all.set(this.all.get().filter(({ id }) => !ids.includes(id)));
  }
}

export function useComments(sessionId: string): [Comments, Comment[]] {
  const comments = useMemo(() => new Comments(sessionId), [sessionId]);
  return [comments, useStore(comments.all)];
}
