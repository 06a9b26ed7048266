import type { ReactNode } from 'react';
import { CommentCard } from './comment-card.tsx';
import type { CommentStore, ShownComment } from './comment-store.ts';

/** They are `outdated` if their lines were looked for in all the changes, and are gone. */
type Props = { unplaced: ShownComment[]; store: CommentStore; outdated: boolean };

/** Comments whose lines are not shown. They will be sent with the rest, so they stay in view. */
export function UnplacedComments({ unplaced, store, outdated }: Props): ReactNode {
  return unplaced.map((comment) => (
    <div key={comment.id} className="unplaced-comment">
      <p className="hint clip">
        {outdated && <strong data-tone="warn">Outdated </strong>}
        {comment.path}:{comment.line.number} read <code>{comment.line.text.trim()}</code>
      </p>
      <CommentCard comment={comment} store={store} />
    </div>
  ));
}
