import type { CommentContent } from '@farhand/protocol';
import { Pencil, Trash2 } from 'lucide-react';
import type { KeyboardEvent, ReactNode, SyntheticEvent } from 'react';
import { Button, IconButton } from '../../../../ui/button.tsx';
import { hasKeyboard, isComposing, isSubmitKey } from '../../../../ui/keys.ts';
import type { CommentStore, ShownComment } from './comment-store.ts';

const contentOf = ({ path, line, text, draft }: ShownComment): CommentContent => ({ path, line, text, draft });

export function openEditor(store: CommentStore, comment: ShownComment): void {
  store.opened = comment.id;
  store.change(comment.id, { ...contentOf(comment), draft: comment.draft ?? comment.text });
}

function startAtEnd(editor: HTMLElement | null): void {
  const box = editor?.querySelector('textarea');
  if (box !== document.activeElement) return;
  box?.setSelectionRange(box.value.length, box.value.length);
  editor?.scrollIntoView({ block: 'nearest' });
}

export function CommentCard({ comment, store }: { comment: ShownComment; store: CommentStore }): ReactNode {
  const { id, text, draft, refusal, isCopy } = comment;

  /** With no words, the comment goes. The focus goes back to the line, so that the keyboard keeps its place in the file. */
  function close({ currentTarget }: SyntheticEvent, words: string): void {
    currentTarget.closest('.patch-line, .file-card')?.querySelector('button')?.focus();
    store.opened = undefined;
    store.change(id, words.trim() ? { ...contentOf(comment), text: words, draft: null } : null);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!(event.key === 'Escape' && !isComposing(event)) && !(hasKeyboard() && isSubmitKey(event))) return;
    event.preventDefault();
    close(event, draft ?? text);
  }

  const note = (refusal || isCopy) && (
    <small className="comment-note" role="status" data-tone={refusal ? 'bad' : 'warn'}>
      {refusal
        ? `Not saved. ${refusal}`
        : 'Another window changed or sent this comment first, so what you wrote here is a new one.'}
    </small>
  );
  if (draft === null) {
    return (
      <div className="comment">
        <p className="text" dir="auto">
          {text}
        </p>
        <IconButton label="Edit the comment" icon={Pencil} onClick={() => openEditor(store, comment)} />
        <IconButton label="Delete the comment" icon={Trash2} onClick={(event) => close(event, '')} />
        {note}
      </div>
    );
  }
  return (
    <div key="editor" className="comment" data-editing="" ref={startAtEnd}>
      <textarea
        aria-label="Comment"
        placeholder="What should change here?"
        dir="auto"
        // biome-ignore lint/a11y/noAutofocus: the person has just asked for this box
        autoFocus={store.opened === id}
        value={draft}
        onChange={(event) => store.change(id, { ...contentOf(comment), draft: event.target.value })}
        onKeyDown={onKeyDown}
      />
      {note}
      <Button look="quiet" onClick={(event) => close(event, text)}>
        {text ? 'Discard edit' : 'Discard'}
      </Button>
      <Button disabled={!draft.trim()} onClick={(event) => close(event, draft)}>
        {text ? 'Save comment' : 'Add comment'}
      </Button>
    </div>
  );
}
