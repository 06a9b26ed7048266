import type { ReactNode } from 'react';
import { useStore } from '../../lib/store.ts';
import { Button } from '../../ui/button.tsx';
import { PlainForm } from '../../ui/form.tsx';
import { unsentStore } from '../drafts/unsent-store.ts';
import { repliesName } from './answer-drafts.ts';
import { AnswerBox, Options, Refusable } from './fields.tsx';
import type { FormProps } from './permission.tsx';

type Reply = { chosen: string[]; text: string };
const BLANK: Reply = { chosen: [], text: '' };

export function QuestionForm({ ask, give }: FormProps): ReactNode {
  const { questions = [] } = ask.detail;
  const draft = unsentStore(
    repliesName(ask.id),
    questions.map(() => BLANK),
  );
  const replies = useStore(draft);
  const answers = replies.map(({ chosen, text }) => [...chosen, text.trim()].filter(Boolean).join(', '));
  return (
    <Refusable askId={ask.id} verb="Decline" onRefuse={(reason) => give({ decision: 'deny', reason })}>
      {(decline) => (
        <PlainForm className="ask-form" onSend={() => give({ answers })}>
          {questions.map(({ question, onlyOptions, ...offer }, index) => {
            const reply = replies[index] ?? BLANK;
            const set = (change: Partial<Reply>): void => draft.set(replies.with(index, { ...reply, ...change }));
            return (
              <fieldset key={question} className="ask-options" aria-label={question}>
                {(questions.length > 1 || question !== ask.title) && <legend className="text">{question}</legend>}
                <Options {...offer} chosen={reply.chosen} onChange={(chosen) => set({ chosen })} />
                {!onlyOptions && (
                  <AnswerBox
                    label={offer.options.length > 0 ? 'Write an answer, or add to your choice' : 'Write an answer'}
                    value={reply.text}
                    onChange={(text) => set({ text })}
                  />
                )}
              </fieldset>
            );
          })}
          <div className="ask-actions">
            <Button type="submit" look="primary" disabled={answers.includes('')}>
              Answer
            </Button>
            {decline}
          </div>
        </PlainForm>
      )}
    </Refusable>
  );
}
