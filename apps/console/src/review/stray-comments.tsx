import type { ReactNode } from 'react';
import { CommentCard } from './comment-card.tsx';
import type { Comment } from './comments.ts';
import type { Comments } from './use-comments.ts';

/** Comments whose lines are not on show. They will be sent with the rest, so they stay in view. */
export function StrayComments({ strays, comments }: { strays: Comment[]; comments: Comments }): ReactNode {
  return strays.map((comment) => (
    <div key={comment.id} className="stray-comment">
      <p className="hint clip">
        {comment.path}:{comment.line.number} read <code>{comment.line.text.trim()}</code>
      </p>
      <CommentCard comment={comment} comments={comments} />
    </div>
  ));
}
