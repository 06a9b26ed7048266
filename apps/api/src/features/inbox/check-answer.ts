import { type Ask, type AskAnswer, Failure } from '@farhand/protocol';

const SHAPES: Record<Ask['kind'], string> = {
  permission: 'An approval takes {decision: "allow"} or {decision: "deny"}.',
  question: 'A question takes {option}, {text}, both together, {answers} or {decision: "deny"}.',
  dialog: 'This dialog takes {option} alone.',
  error: 'A failed turn takes {retry: true}, {retry: "at_reset"} or {done: true}.',
  do: 'This task takes {done: true}, {text}, both together, or {reject}.',
  answer: 'This task takes {text} or {reject}.',
  choose: 'This task takes {option}, {text}, both together, or {reject}.',
};

function wrongAnswer(message: string): Failure {
  return new Failure('invalid_request', message);
}

const isOnlyText = (answer: AskAnswer): boolean => 'text' in answer && !('option' in answer || 'done' in answer);

/** The option as the agent spelt it. */
function matchOption(
  option: string,
  options: string[],
  otherwise = ', or answer in your own words with {text}',
): string {
  const isAlike = (label: string): boolean => label.trim().toLowerCase() === option.toLowerCase();
  const found = options.includes(option) ? option : options.find(isAlike);
  if (found !== undefined) return found;
  const labels = options.map((label) => JSON.stringify(label)).join(', ');
  throw wrongAnswer(`That is not one of the options. Choose from ${labels}${otherwise}.`);
}

function checkQuestionAnswer({ detail: { questions = [] } }: Ask, answer: AskAnswer): AskAnswer {
  if ('decision' in answer && answer.decision === 'deny') return answer;
  if (!('answers' in answer || 'option' in answer || isOnlyText(answer))) throw wrongAnswer(SHAPES.question);
  if (questions.length !== ('answers' in answer ? answer.answers.length : 1)) {
    throw wrongAnswer(`Give {answers} with one answer to each question, in their order: ${questions.length} in all.`);
  }
  if (!('option' in answer)) return answer;
  const labels = questions.flatMap(({ options }) => options.map(({ label }) => label));
  return { option: matchOption(answer.option, labels), text: answer.text };
}

function checkPermissionAnswer({ detail }: Ask, answer: AskAnswer): AskAnswer {
  if (!('decision' in answer)) throw wrongAnswer(SHAPES.permission);
  if (answer.decision === 'deny') return answer;
  if (answer.scope === 'session' && !detail.canAllowSession)
    throw wrongAnswer('The engine does not offer to allow this for the session. Allow it once, or deny it.');
  if (!answer.mode) return answer;
  if (detail.editMode?.toLowerCase() === answer.mode.toLowerCase()) return { ...answer, mode: detail.editMode };
  throw wrongAnswer(`This cannot be allowed with the mode ${answer.mode}. Allow it without one.`);
}

function checkDialogAnswer({ detail: { options } }: Ask, answer: AskAnswer): AskAnswer {
  if (!options)
    throw wrongAnswer(
      "Farhand cannot answer this dialog for the engine. Open the session's terminal, and answer it there.",
    );
  if (!('option' in answer) || answer.text) throw wrongAnswer(SHAPES.dialog);
  return { option: matchOption(answer.option, options, '') };
}

function checkErrorAnswer({ detail: { error } }: Ask, answer: AskAnswer): AskAnswer {
  if (!('retry' in answer || ('done' in answer && !answer.text))) throw wrongAnswer(SHAPES.error);
  if ('retry' in answer && answer.retry === 'at_reset' && !error?.retryAt)
    throw wrongAnswer('The engine did not say when to try again. Answer {retry: true} when you want to.');
  return answer;
}

/** The answer as it is recorded. Fails if it is not of a shape that this ask takes. */
export function checkAnswer(ask: Ask, answer: AskAnswer): AskAnswer {
  const { kind, detail } = ask;
  if (kind === 'question') return checkQuestionAnswer(ask, answer);
  if (kind === 'permission') return checkPermissionAnswer(ask, answer);
  if (kind === 'dialog') return checkDialogAnswer(ask, answer);
  if (kind === 'error') return checkErrorAnswer(ask, answer);
  if (kind === 'choose' && 'option' in answer)
    return { ...answer, option: matchOption(answer.option, detail.options ?? []) };
  if (isOnlyText(answer) || 'reject' in answer || (kind === 'do' && 'done' in answer)) return answer;
  throw wrongAnswer(SHAPES[kind]);
}
