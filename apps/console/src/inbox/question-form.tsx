import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button.tsx';
import { AnswerForm, Options, Refusable, Words } from './fields.tsx';
import type { FormProps } from './permission.tsx';

type Reply = { chosen: string[]; text: string };
const BLANK: Reply = { chosen: [], text: '' };

/** Where only one option may be chosen, writing and choosing replace each other. */
export function QuestionForm({ ask, give }: FormProps): ReactNode {
  const { questions = [] } = ask.detail;
  const [replies, setReplies] = useState(() => questions.map(() => BLANK));
  const answers = replies.map(({ chosen, text }) => [...chosen, text.trim()].filter(Boolean).join(', '));
  return (
    <Refusable verb="Decline" onRefuse={(reason) => give({ decision: 'deny', reason })}>
      {(decline) => (
        <AnswerForm onSend={() => give({ answers })}>
          {questions.map(({ question, ...offer }, index) => {
            const reply = replies[index] ?? BLANK;
            const set = (change: Partial<Reply>): void =>
              setReplies(replies.with(index, { ...(offer.multiSelect ? reply : BLANK), ...change }));
            return (
              <fieldset key={question} className="ask-options" aria-label={question}>
                {(questions.length > 1 || question !== ask.title) && <legend className="text">{question}</legend>}
                <Options {...offer} chosen={reply.chosen} onChange={(chosen) => set({ chosen })} />
                <Words
                  label={offer.options.length > 0 ? 'Or write an answer' : 'Write an answer'}
                  value={reply.text}
                  onChange={(text) => set({ text })}
                />
              </fieldset>
            );
          })}
          <div className="ask-actions">
            <Button type="submit" look="primary" disabled={answers.includes('')}>
              Answer
            </Button>
            {decline}
          </div>
        </AnswerForm>
      )}
    </Refusable>
  );
}
