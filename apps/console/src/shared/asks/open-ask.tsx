import { type Ask, type AskKind, PARTIAL_WITHOUT_TERMINAL } from '@farhand/protocol';
import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { useIsViewOnly } from '../people/access.ts';
import { ViewOnly } from '../people/people.tsx';
import { Fold } from '../timeline/fold.tsx';
import { isAnswerableOffline, isTask } from './ask-words.ts';
import { DialogForm, DialogScreen } from './dialog.tsx';
import { ErrorForm } from './error-form.tsx';
import { AskedCall, PermissionForm } from './permission.tsx';
import { Plan, PlanForm } from './plan.tsx';
import { QuestionForm } from './question-form.tsx';
import { TaskForm } from './task-form.tsx';
import { TerminalLink } from './terminal-link.tsx';
import type { Answering } from './use-answer.ts';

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

const FORMS: Partial<Record<AskKind, typeof PermissionForm>> = {
  permission: PermissionForm,
  question: QuestionForm,
  error: ErrorForm,
};

/** A dialog that is no list, or a kind that this page does not know, has none: only its terminal can answer it. */
function formFor(ask: Ask): typeof PermissionForm | undefined {
  if (isTask(ask)) return TaskForm;
  if (ask.kind === 'dialog') return ask.detail.options?.length ? DialogForm : undefined;
  return ask.kind === 'permission' && ask.detail.plan ? PlanForm : FORMS[ask.kind];
}

type Props = { ask: Ask; answering: Answering; offline: boolean };

/** What is asked, and the way to answer. */
export function OpenAsk({ ask, answering, offline }: Props): ReactNode {
  const { tool, partial, noTerminal, plan, text, why, doneWhen } = ask.detail;
  const viewOnly = useIsViewOnly(ask.sessionId);
  const Form = formFor(ask);
  const screen = <DialogScreen ask={ask} offline={offline} />;
  if (!Form)
    return (
      <>
        {plan && <Plan>{plan}</Plan>}
        {screen}
      </>
    );

  return (
    <>
      {text && <p className="text ask-reason">{text}</p>}
      {why && <p className="text ask-reason">{why}</p>}
      {doneWhen && (
        <p className="text ask-reason">
          <strong>Done when</strong> {doneWhen}
        </p>
      )}
      {plan ? <Plan>{plan}</Plan> : tool && (ask.kind === 'permission' || noTerminal) && <AskedCall tool={tool} />}
      {partial && (
        <Callout tone="warn" role="note">
          <p>
            {noTerminal
              ? PARTIAL_WITHOUT_TERMINAL
              : 'Part of this is cut or masked. The terminal shows all that you would allow.'}
          </p>
          {!noTerminal && <TerminalLink sessionId={ask.sessionId} />}
        </Callout>
      )}
      {viewOnly ? (
        <ViewOnly />
      ) : (
        <fieldset
          className="ask-form"
          disabled={answering.busy || (offline && !isAnswerableOffline(ask))}
          onInput={answering.dismissWarning}
        >
          <Form ask={ask} give={answering.give} />
        </fieldset>
      )}
      {ask.kind === 'dialog' && <Fold title="Its screen">{screen}</Fold>}
      {answering.looksLikeSecret && <SecretWarning {...answering} />}
    </>
  );
}
