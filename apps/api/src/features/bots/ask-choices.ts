import { createHash } from 'node:crypto';
import type { Ask, AskAnswer } from '@farhand/protocol';
import type { Button } from '../../delivery/bots/chat-app.ts';

/** A button of an ask's card. One that `needsWhole` is offered only on a card that shows all of the ask. */
export interface Choice extends Omit<Button, 'data'> {
  name: string;
  answer: AskAnswer;
  needsWhole?: boolean;
}

const MAX_OPTION_BUTTONS = 15;
const LABEL_CHARACTERS = 16;

const DENY: Choice = { name: 'deny', label: 'Deny', look: 'danger', answer: { decision: 'deny' } };
const REJECT: Choice = { name: 'reject', label: 'Reject', look: 'danger', answer: { reject: 'No reason was given.' } };

/** The card numbers its options, so two labels that are cut alike can still be told apart. */
function optionChoices(options: string[] = []): Choice[] {
  return options.slice(0, MAX_OPTION_BUTTONS).map((option, index) => {
    const characters = [...option.replace(/[\s\p{C}]+/gu, ' ').trim()];
    const label = `${index + 1}. ${characters.slice(0, LABEL_CHARACTERS).join('')}${characters.length > LABEL_CHARACTERS ? '…' : ''}`;
    return { name: String(index), label, answer: { option }, needsWhole: true };
  });
}

function permissionChoices({ plan, editMode, canAllowSession }: Ask['detail']): Choice[] {
  const allow = (name: string, label: string, how = {}): Choice => ({
    name,
    label,
    answer: { decision: 'allow', ...how },
    needsWhole: true,
  });
  return [
    { ...allow('allow', plan ? 'Approve' : 'Allow'), look: 'primary' },
    ...(plan && editMode ? [allow('edits', 'Approve and accept edits', { mode: editMode })] : []),
    ...(!plan && canAllowSession ? [allow('session', 'Allow for this session', { scope: 'session' })] : []),
    DENY,
  ];
}

function errorChoices({ error, continuesAt }: Ask['detail']): Choice[] {
  const canWait = !continuesAt && Date.parse(error?.retryAt ?? '') > Date.now();
  return [
    ...(canWait
      ? [{ name: 'reset', label: 'Continue when the limit resets', answer: { retry: 'at_reset' } } as const]
      : []),
    { name: 'retry', label: 'Retry', answer: { retry: true } },
    { name: 'done', label: 'Dismiss', answer: { done: true } },
  ];
}

export function choicesOf({ kind, detail }: Ask): Choice[] {
  const [question, another] = detail.questions ?? [];
  switch (kind) {
    case 'permission':
      return permissionChoices(detail);
    case 'question':
      return [
        ...optionChoices(another ? [] : question?.options.map(({ label }) => label)),
        { ...DENY, label: 'Decline' },
      ];
    case 'dialog':
      return optionChoices(detail.options);
    case 'error':
      return errorChoices(detail);
    case 'do':
      return [{ name: 'done', label: 'Done', look: 'primary', answer: { done: true } }, REJECT];
    default:
      return [...optionChoices(detail.options), REJECT];
  }
}

/** Changes when the ask comes to ask anything else, as a dialog may. A button is for the version that it was shown with. */
export function versionOf({ title, detail: { screen, continuesAt, ...asked } }: Pick<Ask, 'title' | 'detail'>): string {
  return createHash('sha256')
    .update(JSON.stringify([title, asked]))
    .digest('hex')
    .slice(0, 8);
}
