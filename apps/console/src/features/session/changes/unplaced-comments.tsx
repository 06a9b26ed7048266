import type { ReactNode } from 'react';
import { CommentCard } from './comment-card.tsx';
import type { Comment } from './comments.ts';
import type { Comments } from './use-comments.ts';

/** Comments whose lines are not shown. They will be sent with the rest, so they stay in view. */
export function UnplacedComments({ unplaced, comments }: { unplaced: Comment[]; comments: Comments }): ReactNode {
  return unplaced.map((comment) => (
    <div key={comment.id} className="unplaced-comment">
      <p className="hint clip">
        {comment.path}:{comment.line.number} read <code>{comment.line.text.trim()}</code>
      </p>
      <CommentCard comment={comment} comments={comments} />
    </div>
  ));
}
