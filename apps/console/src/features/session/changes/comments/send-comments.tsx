import { byteLength, type ChangedFile, Failure, MAX_MESSAGE_BYTES, type Session } from '@farhand/protocol';
import { ArrowUp } from 'lucide-react';
import { type ReactNode, useMemo, useRef } from 'react';
import { client, failedWith } from '../../../../api/client.ts';
import { counted } from '../../../../lib/counted.ts';
import { newId } from '../../../../lib/new-id.ts';
import { useStore } from '../../../../lib/store.ts';
import { Button } from '../../../../ui/button.tsx';
import { ErrorNote } from '../../../../ui/callout.tsx';
import { hasKeyboard } from '../../../../ui/keys.ts';
import { useAction } from '../../../../ui/use-action.ts';
import type { CommentStore, ShownComment } from './comment-store.ts';
import { asMessage, wordsOf } from './message.ts';

const MOVED_ON = 'Some of these comments were changed, deleted or sent already. Check what is left.';

/** `files` are all the changes, which give each comment its line as it is now. */
type Props = { session: Session; files: ChangedFile[]; store: CommentStore; onSent(): void };

export function SendComments({ session, files, store, onSent }: Props): ReactNode {
  const { all, failure } = useStore(store);
  const written = useMemo(() => all.filter((comment) => wordsOf(comment) && !comment.refusal), [all]);
  const text = useMemo(() => asMessage(written, files), [written, files]);
  const tooLong = byteLength(text) > MAX_MESSAGE_BYTES;
  const agent = session.engineLabel;
  const ended = session.state === 'ended';
  const last = useRef<{ text: string; id: string; comments: { id: string; version: number }[] }>(undefined);

  const send = useAction({
    mutationFn: (shown: { written: ShownComment[]; text: string }) =>
      store.whenSaved(async (saved) => {
        const comments = saved
          .filter((one) => shown.written.some((comment) => comment.id === one.id && wordsOf(comment) === wordsOf(one)))
          .map(({ id, version }) => ({ id, version }));
        // If they are gone since an earlier try arrived, repeating that one says so.
        if (comments.length === shown.written.length) last.current = { id: newId(), text: shown.text, comments };
        else if (last.current?.text !== shown.text) throw new Failure('conflict', MOVED_ON);
        await client.call('POST /v1/sessions/{id}/comments/send', { id: session.id, body: last.current });
        store.forget(last.current.comments.map(({ id }) => id));
      }),
    onSuccess: onSent,
  });

  function hint(): string {
    if (failure) return `Kept in this browser until the server can save them. ${failure.message}`;
    if (tooLong) return `These are over the limit of ${MAX_MESSAGE_BYTES / 1024} KiB. Shorten them.`;
    if (!session.agent) return "Send these from an agent's session in this folder.";
    if (written.length === 0)
      return `${hasKeyboard() ? 'Click a line number' : 'Tap a line'} to leave a comment for ${agent}.`;
    return ended ? 'Resume the session to send these.' : `They go to ${agent} as one message.`;
  }

  return (
    <>
      <div className="changes-notes">
        {(send.variables?.text === text || failedWith(send.error, 'conflict')) && <ErrorNote error={send.error} />}
      </div>
      <div className="send-comments">
        <p className="hint">{hint()}</p>
        {written.length > 0 && session.agent && !ended && (
          <Button
            look="primary"
            icon={ArrowUp}
            disabled={tooLong || send.isPending}
            onClick={() => send.mutate({ written, text })}
          >
            Send {counted(written.length, 'comment')}
          </Button>
        )}
      </div>
    </>
  );
}
