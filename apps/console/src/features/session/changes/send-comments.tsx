import { byteLength, type ChangedFile, MAX_MESSAGE_BYTES, type Session } from '@farhand/protocol';
import { ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted } from '../../../lib/counted.ts';
import { useStore } from '../../../lib/store.ts';
import { Button } from '../../../ui/button.tsx';
import { hasKeyboard } from '../../../ui/keys.ts';
import { asMessage, type Comment, lineOf } from './comments.ts';
import { patchLines } from './patch-lines.ts';
import type { Comments } from './use-comments.ts';

type Props = { session: Session; files: ChangedFile[]; comments: Comments; onSend(message: string): void };

export function SendComments({ session, files, comments, onSend }: Props): ReactNode {
  const all = useStore(comments.all);
  const written = all.filter(({ text }) => text.trim());
  const tooLong = byteLength(asMessage(written)) > MAX_MESSAGE_BYTES;
  const agent = session.engineLabel;

  function whereItIsNow(comment: Comment): Comment {
    const patch = files.find(({ path }) => path === comment.path)?.patch ?? '';
    return { ...comment, line: lineOf(comment, patchLines(patch)) ?? comment.line };
  }

  function send(): void {
    onSend(asMessage(written.map(whereItIsNow)));
    comments.remove(...all.map(({ id }) => id));
  }

  function hint(): string {
    if (tooLong) return `These are over the limit of ${MAX_MESSAGE_BYTES / 1024} KiB. Shorten them.`;
    if (session.state === 'ended') return 'The session has ended, so these cannot be sent.';
    if (written.length > 0) return `They go to ${agent} as one message.`;
    return `${hasKeyboard() ? 'Click a line number' : 'Tap a line'} to leave a comment for ${agent}.`;
  }

  return (
    <div className="send-comments">
      <p className="hint">{hint()}</p>
      {written.length > 0 && (
        <Button look="primary" icon={ArrowUp} disabled={tooLong} onClick={send}>
          {session.state === 'ended' ? 'Move to the message box' : `Send ${counted(written.length, 'comment')}`}
        </Button>
      )}
    </div>
  );
}
