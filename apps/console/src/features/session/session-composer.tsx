import type { Session } from '@farhand/protocol';
import { Repeat } from 'lucide-react';
import type { ClipboardEvent, ReactNode } from 'react';
import { useStore } from '../../lib/store.ts';
import { AttachButton, AttachedFiles } from '../../shared/composer/attach.tsx';
import { attachmentsFor, withPaths } from '../../shared/composer/attachments.ts';
import { Composer } from '../../shared/composer/composer.tsx';
import type { ComposerState } from '../../shared/composer/use-composer.ts';
import { storageName } from '../../shared/drafts/unsent-store.ts';
import { dropFromDraft } from '../../shared/drafts/use-draft.ts';
import { Button } from '../../ui/button.tsx';
import { Interrupt } from './interrupt.tsx';
import type { useSessionRun } from './use-session-run.ts';

type Props = {
  session: Session;
  composer: ComposerState;
  runs: ReturnType<typeof useSessionRun>;
  onSend(text: string): void;
};

export function SessionComposer({ session, composer, runs: { canStart, start }, onSend }: Props): ReactNode {
  const attachments = attachmentsFor(session.id);
  const files = useStore(attachments);
  const isShell = !session.agent;
  const message = withPaths(composer.text, files, isShell ? 'shell' : 'agent');
  // A message must wait for its files, and a path alone would be run as a command.
  const sendDisabled = files.some(({ path }) => !path) || (isShell && !composer.text.trim());

  /** Only what this render shows: more may be written or attached while a run starts. */
  function clear(): void {
    dropFromDraft(storageName({ kind: 'sessions', id: session.id }), composer.text);
    for (const { id } of files) attachments.remove(id);
  }

  function onPaste(event: ClipboardEvent): void {
    const { files: pasted, types } = event.clipboardData;
    // Cells copied from a spreadsheet come with a picture of themselves, and the text is what was meant.
    if (pasted.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return;
    event.preventDefault();
    attachments.add(pasted);
  }

  return (
    <Composer
      state={composer}
      message={message}
      sendDisabled={sendDisabled}
      above={<AttachedFiles attachments={attachments} />}
      onSend={(text) => {
        onSend(text);
        clear();
      }}
      onPaste={onPaste}
      aria-label="Message"
      placeholder={isShell ? 'Run a command…' : `Message ${session.engineLabel}…`}
    >
      <AttachButton attachments={attachments} />
      {canStart && composer.text.trim() ? (
        <Button
          look="quiet"
          icon={Repeat}
          aria-label="Run until the check passes"
          title="Send this, and keep the agent at it until the repo's check passes"
          disabled={start.isPending || sendDisabled}
          onClick={() => start.mutate(message, { onSuccess: clear })}
        >
          <span className="wide-only">Run until the check passes</span>
        </Button>
      ) : (
        <span className="hint clip wide-only">
          <kbd>Enter</kbd> sends
          <span className="roomy-only">
            , <kbd>Shift Enter</kbd> adds a line
          </span>
        </span>
      )}
      <Interrupt session={session} />
    </Composer>
  );
}
