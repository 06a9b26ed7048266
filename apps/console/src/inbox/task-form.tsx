import type { AskAnswer } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { useDraft } from '../composer/use-draft.ts';
import { Button } from '../ui/button.tsx';
import { AnswerForm, Options, Refusable, Words } from './fields.tsx';
import type { FormProps } from './permission.tsx';
import { draftKeyOf } from './use-answer.ts';

const PROMPTS: Record<string, string> = { do: 'Reply in words (optional)', choose: 'Or write an answer' };

export function TaskForm({ ask, give }: FormProps): ReactNode {
  const [text, setText] = useDraft(draftKeyOf(ask));
  const [option, setOption] = useState<string>();
  const options = (ask.detail.options ?? []).map((label) => ({ label }));
  const done: AskAnswer | undefined = ask.kind === 'do' ? { done: true } : undefined;
  const answer = option ? { option } : text.trim() ? { text } : done;

  function write(next: string): void {
    setOption(undefined);
    setText(next);
  }

  return (
    <Refusable verb="Reject" needsReason onRefuse={(reject = '') => give({ reject })}>
      {(reject) => (
        <AnswerForm onSend={() => answer && give(answer)}>
          <fieldset className="ask-options" aria-label="Your answer">
            {ask.kind === 'choose' && (
              <Options options={options} chosen={option ? [option] : []} onChange={([label]) => setOption(label)} />
            )}
            <Words label={PROMPTS[ask.kind] ?? 'Write an answer'} value={text} onChange={write} />
          </fieldset>
          <div className="ask-actions">
            <Button type="submit" look="primary" disabled={!answer}>
              {answer && 'done' in answer ? 'Done' : 'Answer'}
            </Button>
            {reject}
          </div>
        </AnswerForm>
      )}
    </Refusable>
  );
}
