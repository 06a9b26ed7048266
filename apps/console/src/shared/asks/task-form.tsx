import type { ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import { PlainForm } from '../../ui/form.tsx';
import { useAnswerDraft } from './answer-drafts.ts';
import { AnswerBox, Options, Refusable } from './fields.tsx';
import type { FormProps } from './permission.tsx';

const PROMPTS: Record<string, string> = {
  do: 'Reply in words (optional)',
  choose: 'Write an answer, or add to your choice',
};

export function TaskForm({ ask, give }: FormProps): ReactNode {
  const [text, setText] = useAnswerDraft(ask.id);
  const [option, setOption] = useAnswerDraft(ask.id, 'option');
  const options = (ask.detail.options ?? []).map((label) => ({ label }));
  const words = text.trim() ? { text } : undefined;
  // Words alone do not say that a `do` task is done: they may say why it is not.
  const answer = option ? { option, ...words } : words;

  return (
    <Refusable askId={ask.id} verb="Reject" needsReason onRefuse={(reject = '') => give({ reject })}>
      {(reject) => (
        <PlainForm className="ask-form" onSend={() => answer && give(answer)}>
          <fieldset className="ask-options" aria-label="Your answer">
            {ask.kind === 'choose' && (
              <Options
                options={options}
                chosen={option ? [option] : []}
                onChange={([label = '']) => setOption(label)}
              />
            )}
            <AnswerBox label={PROMPTS[ask.kind] ?? 'Write an answer'} value={text} onChange={setText} />
          </fieldset>
          <div className="ask-actions">
            {ask.kind === 'do' && (
              <Button look="primary" onClick={() => give({ done: true, ...words })}>
                Done
              </Button>
            )}
            {(ask.kind !== 'do' || answer) && (
              <Button type="submit" look={ask.kind === 'do' ? 'plain' : 'primary'} disabled={!answer}>
                Answer
              </Button>
            )}
            {reject}
          </div>
        </PlainForm>
      )}
    </Refusable>
  );
}
