import { Pencil, Trash2 } from 'lucide-react';
import type { KeyboardEvent, ReactNode, SyntheticEvent } from 'react';
import { Button, IconButton } from '../../../ui/button.tsx';
import { hasKeyboard, isComposing, isSubmitKey } from '../../../ui/keys.ts';
import type { Comment } from './comments.ts';
import type { Comments } from './use-comments.ts';

function showWhole(editor: HTMLElement | null): void {
  if (editor?.contains(document.activeElement)) editor.scrollIntoView({ block: 'nearest' });
}

export function CommentCard({ comment, comments }: { comment: Comment; comments: Comments }): ReactNode {
  const { id, text, editing } = comment;

  /** The focus goes back to the line, so that the keyboard keeps its place in the file. */
  function close({ currentTarget }: SyntheticEvent, keep = text.trim() !== ''): void {
    currentTarget.closest('.patch-line')?.querySelector('button')?.focus();
    if (keep) comments.edit(id, { editing: false });
    else comments.remove(id);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!(event.key === 'Escape' && !isComposing(event)) && !(hasKeyboard() && isSubmitKey(event))) return;
    event.preventDefault();
    close(event);
  }

  if (!editing) {
    return (
      <div className="comment">
        <p className="text" dir="auto">
          {text}
        </p>
        <IconButton label="Edit the comment" icon={Pencil} onClick={() => comments.edit(id, { editing: true })} />
        <IconButton label="Delete the comment" icon={Trash2} onClick={(event) => close(event, false)} />
      </div>
    );
  }
  return (
    <div key="editor" className="comment" data-editing="" ref={showWhole}>
      <textarea
        aria-label="Comment"
        placeholder="What should change here?"
        dir="auto"
        // biome-ignore lint/a11y/noAutofocus: the person has just asked for this box
        autoFocus={comments.opened === id}
        value={text}
        onChange={(event) => comments.edit(id, { text: event.target.value })}
        onKeyDown={onKeyDown}
      />
      <Button look="quiet" onClick={(event) => close(event, false)}>
        Discard
      </Button>
      <Button disabled={!text.trim()} onClick={close}>
        Add comment
      </Button>
    </div>
  );
}
