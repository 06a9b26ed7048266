import type { CommentStore, ShownComment } from './comments/comment-store.ts';
import type { Undo } from './undo/undos.ts';
import type { ChangesView } from './views.ts';

/** What all the files of one view share. */
export type Review = {
  sessionId: string;
  view: ChangesView;
  store: CommentStore;
  comments: ShownComment[];
  mayComment: boolean;
  /** Absent for someone who may not drive. */
  onUndo?(undo: Undo): void;
};
