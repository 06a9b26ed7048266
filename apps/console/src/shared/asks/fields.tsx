import type { Question } from '@farhand/protocol';
import { type ComponentProps, type ReactNode, useId, useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { PlainForm } from '../../ui/form.tsx';
import { hasKeyboard, isComposing, isSubmitKey } from '../../ui/keys.ts';
import { useAnswerDraft } from './answer-drafts.ts';

type AnswerBoxProps = Omit<ComponentProps<'textarea'>, 'onChange'> & { label: string; onChange(text: string): void };

/** Enter submits its form where there is a keyboard, and adds a line on a touch screen. */
export function AnswerBox({ label, onChange, ...rest }: AnswerBoxProps): ReactNode {
  return (
    <div className="field">
      <textarea
        rows={1}
        aria-label={label}
        placeholder={`${label}…`}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (!isSubmitKey(event) || !hasKeyboard()) return;
          event.preventDefault();
          event.currentTarget.form?.querySelector<HTMLElement>('[type="submit"]')?.click();
        }}
        {...rest}
      />
    </div>
  );
}

type OptionsProps = Omit<Question, 'question'> & { chosen: string[]; onChange(chosen: string[]): void };

export function Options({ options, multiSelect, chosen, onChange }: OptionsProps): ReactNode {
  const name = useId();
  const toggled = (label: string): string[] =>
    options.map((option) => option.label).filter((other) => chosen.includes(other) !== (other === label));
  const inputs = options.map(({ label, description }) => (
    <label key={label} className="option">
      <input
        type={multiSelect ? 'checkbox' : 'radio'}
        name={name}
        checked={chosen.includes(label)}
        onChange={() => onChange(multiSelect ? toggled(label) : [label])}
      />
      <span>
        {label} {description && <small>{description}</small>}
      </span>
    </label>
  ));
  return (
    <>
      {inputs}
      {!multiSelect && chosen.length > 0 && (
        <button type="button" className="link ask-clear" onClick={() => onChange([])}>
          Clear choice
        </button>
      )}
    </>
  );
}

type RefusableProps = {
  askId: string;
  /** The button that refuses, and how it looks. */
  verb: string;
  look?: 'danger' | 'primary';
  /** The label of the box for the reason. */
  prompt?: string;
  needsReason?: boolean;
  onRefuse(reason: string | undefined): void;
  /** The form that accepts, given the button to place among its own. */
  children(refuse: ReactNode): ReactNode;
};

/** Swaps a form for the reason to refuse, and gives the focus back if the person goes back. */
export function Refusable(props: RefusableProps): ReactNode {
  const { askId, verb, look = 'danger', prompt = 'Tell the agent why', needsReason, onRefuse, children } = props;
  const [refusing, setRefusing] = useState<boolean>();
  const [reason, setReason] = useAnswerDraft(askId, 'reason');
  // A reason that was begun earlier is shown, but takes no focus: keys that were meant as shortcuts would send it.
  if (!(refusing ?? reason)) {
    return children(
      <Button autoFocus={refusing === false} onClick={() => setRefusing(true)}>
        {verb}…
      </Button>,
    );
  }
  return (
    <PlainForm
      className="ask-form"
      key="refusal"
      onSend={() => onRefuse(reason.trim() || undefined)}
      onKeyDown={(event) => event.key === 'Escape' && !isComposing(event) && setRefusing(false)}
    >
      <AnswerBox
        autoFocus={refusing}
        label={`${prompt}${needsReason ? '' : ' (optional)'}`}
        value={reason}
        onFocus={() => setRefusing(true)}
        onChange={setReason}
      />
      <div className="ask-actions">
        <Button type="submit" look={look} disabled={needsReason && !reason.trim()}>
          {verb}
        </Button>
        <Button onClick={() => setRefusing(false)}>Back</Button>
      </div>
    </PlainForm>
  );
}
