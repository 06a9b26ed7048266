import { addedToBrief, type Brief } from '@farhand/protocol';
import { useDraft } from '../../shared/drafts/use-draft.ts';

export interface EditableBrief {
  text: string;
  /** What the text was made from, with the mark of the newest brief that the person has been shown or offered. */
  basis: Brief;
  isEdited: boolean;
  /** It was edited, and the session has moved on since. */
  isOld: boolean;
  edit(text: string): void;
  /** Takes the newest brief, with the lines that the person wrote above it. */
  renew(): void;
  dropEdits(): void;
}

/** It follows `made` until it is edited. Edits are kept as a draft. */
export function useBrief(sessionId: string, made: Brief): EditableBrief {
  const [edited, setEdited] = useDraft(`brief:${sessionId}`);
  const [editedFrom, setEditedFrom] = useDraft(`brief-basis:${sessionId}`);
  const isEdited = Boolean(editedFrom || edited);
  const from = editedFrom || made.text;
  function keep(text: string, basis: string): void {
    setEdited(text);
    setEditedFrom(basis);
  }
  return {
    text: isEdited ? edited : made.text,
    basis: { text: from, mark: made.mark },
    isEdited,
    isOld: from !== made.text,
    edit: (text) => keep(text, from),
    renew: () => keep(`${addedToBrief(from, edited)}\n\n${made.text}`.trim(), made.text),
    dropEdits: () => keep('', ''),
  };
}
