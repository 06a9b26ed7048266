import '../terminal/terminal.css';
import type { Ask, AskKind } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { KeyRound, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { useIsViewOnly } from '../people/access.ts';
import { ViewOnly } from '../people/people.tsx';
import { isTask } from './ask-words.ts';
import { AskedCall, PermissionForm } from './permission.tsx';
import { QuestionForm } from './question-form.tsx';
import { TaskForm } from './task-form.tsx';
import type { Answering } from './use-answer.ts';

function TerminalLink({ sessionId }: Ask): ReactNode {
  return (
    <Link className="button" data-look="plain" to="/sessions/$sessionId" params={{ sessionId }} hash="terminal">
      <SquareTerminal /> Open the terminal
    </Link>
  );
}

function SecretWarning({ confirm, dismissWarning }: Answering): ReactNode {
  return (
    <Callout tone="warn" role="alert" icon={KeyRound} title="This looks like a secret">
      <p>
        An answer is stored on the server and read by the agent's model. It is safer to put the secret in a file on the
        machine, and answer with its path.
      </p>
      <div className="ask-actions">
        <Button onClick={dismissWarning}>Keep editing</Button>
        <Button onClick={confirm}>Send anyway</Button>
      </div>
    </Callout>
  );
}

const FORMS: Partial<Record<AskKind, typeof PermissionForm>> = { permission: PermissionForm, question: QuestionForm };

type Props = { ask: Ask; answering: Answering; offline: boolean };

/** What is asked, and the way to answer. Only a task can be answered while its machine is away. */
export function OpenAsk({ ask, answering, offline }: Props): ReactNode {
  const { tool, partial, screen, why, doneWhen } = ask.detail;
  const viewOnly = useIsViewOnly(ask.sessionId);
  const Form = isTask(ask) ? TaskForm : FORMS[ask.kind];
  // A dialog, or a kind that this page does not know, can be answered only in the terminal.
  if (!Form) {
    return (
      <>
        {screen !== undefined && (
          <div className="screen" data-old={offline ? '' : undefined}>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
            <pre tabIndex={0}>{screen.replace(/^\s*\n/, '').trimEnd()}</pre>
          </div>
        )}
        <div className="ask-actions">
          <TerminalLink {...ask} />
        </div>
      </>
    );
  }

  return (
    <>
      {why && <p className="text ask-reason">{why}</p>}
      {doneWhen && (
        <p className="text ask-reason">
          <strong>Done when</strong> {doneWhen}
        </p>
      )}
      {tool && ask.kind === 'permission' && <AskedCall tool={tool} />}
      {partial && (
        <Callout tone="warn" role="note">
          <p>Part of this is cut or masked. The terminal shows all that you would allow.</p>
          <TerminalLink {...ask} />
        </Callout>
      )}
      {viewOnly ? (
        <ViewOnly />
      ) : (
        <fieldset
          className="ask-form"
          disabled={answering.busy || (offline && !isTask(ask))}
          onInput={answering.dismissWarning}
        >
          <Form ask={ask} give={answering.give} />
        </fieldset>
      )}
      {answering.looksLikeSecret && <SecretWarning {...answering} />}
    </>
  );
}
