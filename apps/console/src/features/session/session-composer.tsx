import type { Session } from '@farhand/protocol';
import { Repeat } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { useStore } from '../../lib/store.ts';
import { AttachButton, AttachedFiles, attachPasted } from '../../shared/composer/attach.tsx';
import { attachmentsFor, withPaths } from '../../shared/composer/attachments.ts';
import type { KeyHandler } from '../../shared/composer/completion-menu.tsx';
import { Composer } from '../../shared/composer/composer.tsx';
import { outboxFor } from '../../shared/composer/outbox.ts';
import type { ComposerState } from '../../shared/composer/use-composer.ts';
import { storageName } from '../../shared/drafts/unsent-store.ts';
import { dropFromDraft } from '../../shared/drafts/use-draft.ts';
import { Button } from '../../ui/button.tsx';
import { hasKeyboard } from '../../ui/keys.ts';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { Interrupt } from './interrupt.tsx';
import type { useSessionRun } from './use-session-run.ts';

const Completion = lazyComponent(async () => (await import('../../shared/composer/completion.tsx')).Completion);

/** An agreement to type into a program ends when that program does, or when this page stops watching it. */
function useForgetReader({ id, program }: Session): void {
  useEffect(() => {
    const outbox = outboxFor({ kind: 'sessions', id });
    return () => {
      if (outbox.reader === program) outbox.reader = null;
    };
  }, [id, program]);
}

type Props = {
  session: Session;
  composer: ComposerState;
  runs: ReturnType<typeof useSessionRun>;
  onSend(text: string): void;
};

export function SessionComposer({ session, composer, runs: { canStart, start }, onSend }: Props): ReactNode {
  const attachments = attachmentsFor(session.id);
  const files = useStore(attachments);
  const menuKeys: KeyHandler = useRef(null);
  useForgetReader(session);
  const isShell = !session.agent;
  const shellHint = session.program ? `Type into ${session.program}…` : 'Run a command…';
  const message = withPaths(composer.text, files, isShell ? 'shell' : 'agent');
  // A message must wait for its files, and a path alone would be run as a command.
  const sendDisabled = files.some(({ path }) => !path) || (isShell && !composer.text.trim());

  /** Only what this render shows: more may be written or attached while a run starts. */
  function clear(): void {
    dropFromDraft(storageName({ kind: 'sessions', id: session.id }), composer.text);
    for (const { id } of files) attachments.remove(id);
  }

  return (
    <Composer
      state={composer}
      message={message}
      sendDisabled={sendDisabled}
      above={
        <>
          {!isShell && /[/@]/.test(composer.text) && (
            <Completion sessionId={session.id} state={composer} keys={menuKeys} />
          )}
          {session.program && (
            <p className="composer-problem" data-tone="warn">
              {session.program} has the terminal. What you send is typed into it.
            </p>
          )}
          {files.some(({ problem }) => problem) && (
            <p className="composer-problem" data-tone="bad" role="alert">
              This message has not been sent. First remove each file that was not attached.
            </p>
          )}
          <AttachedFiles attachments={attachments} />
        </>
      }
      onSend={(text) => {
        onSend(text);
        clear();
      }}
      onPaste={(event) => attachPasted(event, attachments)}
      onKeyDown={(event) => menuKeys.current?.(event)}
      aria-autocomplete={isShell ? undefined : 'list'}
      aria-label="Message"
      placeholder={
        isShell ? shellHint : `Message${hasKeyboard() ? ` ${session.engineLabel}` : ''}, / for commands, @ for files`
      }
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
        hasKeyboard() && (
          <span className="hint clip wide-only">
            <kbd>Enter</kbd> sends
            <span className="roomy-only">
              , <kbd>Shift Enter</kbd> adds a line
            </span>
          </span>
        )
      )}
      <Interrupt session={session} />
    </Composer>
  );
}
