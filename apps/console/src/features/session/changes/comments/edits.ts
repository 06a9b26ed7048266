import type { Comment, CommentContent } from '@farhand/protocol';
import { client, failedWith } from '../../../../api/client.ts';
import { newId } from '../../../../lib/new-id.ts';
import { wordsOf } from './message.ts';

/** The changes to one comment that the server has not confirmed. `edit`, `step` and `version` are as its routes take them. */
export type Edit = {
  id: string;
  edit: string;
  step: number;
  version: number;
  /** Null deletes the comment. */
  content: CommentContent | null;
  /** What the comment said at `version`. */
  was: string;
  /** The last step that changed what it says. */
  typedStep: number;
  at: number;
};

/** `saved` is the comment as the server has it, if it does. */
export function firstEdit(id: string, content: CommentContent | null, saved?: Comment): Edit {
  const basis = { version: saved?.version ?? 0, was: saved ? wordsOf(saved) : '' };
  return { id, edit: newId(), step: 1, typedStep: 1, content, at: Date.now(), ...basis };
}

export function nextEdit(earlier: Edit, content: CommentContent | null): Edit {
  const step = earlier.step + 1;
  const saysTheSame = content && earlier.content && wordsOf(content) === wordsOf(earlier.content);
  return { ...earlier, step, typedStep: saysTheSame ? earlier.typedStep : step, content, at: Date.now() };
}

/** Gives the comment as it then stands, or `conflict` if another window changed, sent or deleted it first. */
export async function saveEdit(
  sessionId: string,
  { id, edit, step, version, content }: Edit,
): Promise<Comment | null | 'conflict'> {
  const [address, basis] = [
    { id: sessionId, commentId: id },
    { edit, step, version },
  ];
  try {
    const { comment } = await (content
      ? client.call('PUT /v1/sessions/{id}/comments/{commentId}', { ...address, body: { ...content, ...basis } })
      : client.call('DELETE /v1/sessions/{id}/comments/{commentId}', { ...address, query: basis }));
    return comment;
  } catch (error) {
    if (failedWith(error, 'conflict')) return 'conflict';
    throw error;
  }
}

/** Whether an edit that was refused has words that never reached the server. A step that did is taken as a repeat. */
export async function hasUnsavedWords(sessionId: string, refused: Edit): Promise<boolean> {
  const words = refused.content ? wordsOf(refused.content) : '';
  if (words === '' || words === refused.was) return false;
  return (await saveEdit(sessionId, { ...refused, step: refused.typedStep })) === 'conflict';
}
