import './patch.css';
import { createElement, memo, type ReactNode } from 'react';
import { moveFocusByArrows } from '../../../ui/keys.ts';
import { CommentCard } from './comment-card.tsx';
import { type Comment, lineOf } from './comments.ts';
import type { CodeLine, PatchLine } from './patch-lines.ts';
import type { Comments } from './use-comments.ts';

const TAGS = { '+': 'ins', '-': 'del', ' ': 'span' } as const;

/** With no `comments`, none can be made. */
type LineProps = { path: string; line: CodeLine; first: boolean; comments: Comments | undefined; on?: Comment[] };

const Line = memo(function Line({ path, line, first, comments, on }: LineProps): ReactNode {
  return (
    <div className="patch-line" data-sign={line.sign}>
      <div className="patch-code">
        {comments ? (
          <button
            type="button"
            className="line-number"
            aria-label={`Comment on ${line.sign === '-' ? 'removed ' : ''}line ${line.number}`}
            // A file is one stop for Tab, and the arrows move among its lines.
            tabIndex={first ? 0 : -1}
            onKeyDown={(event) => moveFocusByArrows(event, event.currentTarget.closest('.patch'), '.line-number')}
            onClick={() => (on?.[0] ? comments.edit(on[0].id, { editing: true }) : comments.add(path, line))}
          >
            {line.number}
          </button>
        ) : (
          <span className="line-number">{line.number}</span>
        )}
        {createElement(TAGS[line.sign], null, line.text)}
      </div>
      {comments && on?.map((comment) => <CommentCard key={comment.id} comment={comment} comments={comments} />)}
    </div>
  );
});

type Props = { path: string; lines: PatchLine[]; comments: Comments | undefined; own: Comment[] };

export function Patch({ path, lines, comments, own }: Props): ReactNode {
  const placed = new Map<CodeLine | undefined, Comment[]>();
  for (const comment of own) {
    const line = lineOf(comment, lines);
    placed.set(line, [...(placed.get(line) ?? []), comment]);
  }
  const first = lines.find(({ sign }) => sign !== '@');
  return (
    <div className="patch">
      {lines.map((line, index) =>
        line.sign === '@' ? (
          // biome-ignore lint/suspicious/noArrayIndexKey: such a line holds no state
          <p key={index} className="patch-gap clip">
            {line.text}
          </p>
        ) : (
          <Line
            key={line.sign + line.number}
            path={path}
            line={line}
            first={line === first}
            comments={comments}
            on={placed.get(line)}
          />
        ),
      )}
    </div>
  );
}
