import './patch.css';
import { createElement, memo, type ReactNode, useCallback, useLayoutEffect, useRef } from 'react';
import { newId } from '../../../lib/new-id.ts';
import { moveFocusByArrows } from '../../../ui/keys.ts';
import { anchorOf } from './comments/anchor.ts';
import { CommentCard, openEditor } from './comments/comment-card.tsx';
import type { CommentStore, ShownComment } from './comments/comment-store.ts';
import type { Range } from './context-lines.ts';
import { GapRow } from './gap-row.tsx';
import { type CodeLine, isCode, onlyEndingsDiffer, type PatchLine } from './patch-lines.ts';

const TAGS = { '+': 'ins', '-': 'del', ' ': 'span' } as const;

type LineProps = {
  line: CodeLine;
  first: boolean;
  showsEnding: boolean;
  store: CommentStore | undefined;
  on: ShownComment[] | undefined;
  /** Without it, no comment can be made. */
  onComment: ((line: CodeLine) => void) | undefined;
};

const Line = memo(function Line({ line, first, showsEnding, store, on, onComment }: LineProps): ReactNode {
  const ending = showsEnding && line.sign !== ' ' ? (line.crlf ? 'CRLF' : 'LF') : undefined;
  return (
    <div className="patch-line" data-sign={line.sign} data-line={line.sign === '-' ? undefined : line.number}>
      <div className="patch-code">
        {onComment ? (
          <button
            type="button"
            className="line-number"
            aria-label={`Comment on ${line.sign === '-' ? 'removed ' : ''}line ${line.number}`}
            // A file is one stop for Tab, and the arrows move among its lines.
            tabIndex={first ? 0 : -1}
            onKeyDown={(event) => moveFocusByArrows(event, event.currentTarget.closest('.patch'), '.line-number')}
            onClick={() => (store && on?.[0] ? openEditor(store, on[0]) : onComment(line))}
          >
            {line.number}
          </button>
        ) : (
          <span className="line-number" tabIndex={-1}>
            {line.number}
          </span>
        )}
        {createElement(TAGS[line.sign], { 'data-ending': ending }, line.text)}
      </div>
      {store && on?.map((comment) => <CommentCard key={comment.id} comment={comment} store={store} />)}
    </div>
  );
});

/** A file's comments. `known` is all that has been read of the file, whether or not it is shown. */
export type PatchComments = {
  store: CommentStore;
  placed: Map<CodeLine | undefined, ShownComment[]>;
  known: PatchLine[];
  mayAdd: boolean;
};

type Props = {
  path: string;
  lines: PatchLine[];
  comments?: PatchComments;
  /** Each changed line says how it ends. */
  showsEndings?: boolean;
  /** Without it, the context cannot be expanded. */
  onReveal?(range: Range): void;
};

export function Patch({ path, lines, comments, showsEndings = onlyEndingsDiffer(lines), onReveal }: Props): ReactNode {
  const { store, known, placed, mayAdd } = comments ?? {};
  const addComment = useCallback(
    (line: CodeLine): void => {
      if (store && known) openEditor(store, { id: newId(), path, line: anchorOf(line, known), text: '', draft: null });
    },
    [store, known, path],
  );

  // A gap's button goes with its last lines, and those then take the focus.
  const box = useRef<HTMLDivElement>(null);
  const asked = useRef<{ by: Element | null; number: number }>(undefined);
  useLayoutEffect(() => {
    if (!asked.current || asked.current.by?.isConnected) return;
    const [wanted, last] = [`[data-line="${asked.current.number}"]`, '.patch-line:last-child'];
    const line = box.current?.querySelector(wanted) ?? box.current?.querySelector(last);
    if (document.activeElement === document.body)
      line?.querySelector<HTMLElement>('.line-number')?.focus({ preventScroll: true });
    asked.current = undefined;
  });
  function reveal(range: Range): void {
    asked.current = { by: document.activeElement, number: range.from };
    onReveal?.(range);
  }

  const first = lines.find(isCode);
  // A gap is known by the changes before it, so that it keeps the focus as it shrinks.
  let [changes, gaps] = [0, 0];
  return (
    <div className="patch" ref={box}>
      {lines.map((line) => {
        if (isCode(line)) {
          if (line.sign !== ' ') [changes, gaps] = [changes + 1, 0];
          return (
            <Line
              key={line.sign + line.number}
              line={line}
              first={line === first}
              showsEnding={showsEndings}
              store={store}
              on={placed?.get(line)}
              onComment={mayAdd ? addComment : undefined}
            />
          );
        }
        const key = `${changes}:${gaps++}`;
        if (line.gap && onReveal)
          return <GapRow key={key} gap={line.gap} isLast={line === lines.at(-1)} onReveal={reveal} />;
        return (
          <p key={key} className="patch-gap clip">
            {line.text}
          </p>
        );
      })}
    </div>
  );
}
