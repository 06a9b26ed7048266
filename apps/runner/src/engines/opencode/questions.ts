import type { Json } from '../../transcripts/json.ts';
import type { AskParts } from './approvals.ts';
import type { QuestionAsked } from './server-events.ts';

function fieldOf({ question, multiple, options }: QuestionAsked['questions'][number]): Json {
  const choices = options.map(({ label, description }) => ({ const: label, title: label, description }));
  if (choices.length === 0) return { type: 'string', title: question };
  const list = { title: question, _meta: { farhand: { takesOwnWords: true } } };
  return multiple ? { ...list, type: 'array', items: { anyOf: choices } } : { ...list, type: 'string', oneOf: choices };
}

/** Asks the questions of OpenCode's `question` tool as an ACP form. */
export async function askQuestions(
  { id, questions }: QuestionAsked,
  { askHost, server, isStopping }: AskParts,
): Promise<void> {
  const properties = Object.fromEntries(questions.map((question, index) => [`q${index}`, fieldOf(question)]));
  const form = { mode: 'form', message: questions[0]?.question ?? '', requestedSchema: { type: 'object', properties } };
  const { content } = (await askHost<{ content?: Json }>('elicitation/create', form)) ?? {};
  const answers = content && Object.keys(properties).map((name) => [content[name] ?? []].flat());
  if (answers) await server.answer(`/question/${id}/reply`, { answers });
  else if (!isStopping()) await server.answer(`/question/${id}/reject`, {});
}
