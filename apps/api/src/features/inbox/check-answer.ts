import { type Ask, type AskAnswer, Failure } from '@farhand/protocol';

const SHAPES: Record<Ask['kind'], string> = {
  permission: 'An approval takes {decision: "allow"} or {decision: "deny"}.',
  question: 'A question takes {option}, {text}, both together, {answers} or {decision: "deny"}.',
  dialog: "Farhand cannot answer this dialog for the engine. Open the session's terminal, and answer it there.",
  do: 'This task takes {done: true}, {text}, both together, or {reject}.',
  answer: 'This task takes {text} or {reject}.',
  choose: 'This task takes {option}, {text}, both together, or {reject}.',
};

function wrongAnswer(message: string): Failure {
  return new Failure('invalid_request', message);
}

const isOnlyText = (answer: AskAnswer): boolean => 'text' in answer && !('option' in answer || 'done' in answer);

/** The option as the agent spelt it. */
function matchOption(option: string, options: string[]): string {
  const isAlike = (label: string): boolean => label.trim().toLowerCase() === option.toLowerCase();
  const found = options.includes(option) ? option : options.find(isAlike);
  if (found !== undefined) return found;
  const labels = options.map((label) => JSON.stringify(label)).join(', ');
  throw wrongAnswer(`That is not one of the options. Choose from ${labels}, or answer in your own words with {text}.`);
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

/** The answer as it is recorded. Fails if it is not of a shape that this ask takes. */
export function checkAnswer(ask: Ask, answer: AskAnswer): AskAnswer {
  const { kind, detail } = ask;
  if (kind === 'question') return checkQuestionAnswer(ask, answer);
  if (kind === 'permission' && 'decision' in answer) {
    if (!('scope' in answer) || answer.scope !== 'session' || detail.canAllowSession) return answer;
    throw wrongAnswer('The engine does not offer to allow this for the session. Allow it once, or deny it.');
  }
  if (kind === 'permission' || kind === 'dialog') throw wrongAnswer(SHAPES[kind]);
  if (kind === 'choose' && 'option' in answer)
    return { ...answer, option: matchOption(answer.option, detail.options ?? []) };
  if (isOnlyText(answer) || 'reject' in answer || (kind === 'do' && 'done' in answer)) return answer;
  throw wrongAnswer(SHAPES[kind]);
}
