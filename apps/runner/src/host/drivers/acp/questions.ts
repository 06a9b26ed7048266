// An agent asks its questions as a form, which ACP calls an elicitation.

import type { CreateElicitationResponse, ElicitationContentValue } from '@agentclientprotocol/sdk';
import type { Question } from '@farhand/protocol';
import { asObject, asObjects, asString, type Json } from '../../../transcripts/json.ts';
import { repliesIn } from '../../ask-rules.ts';
import type { Request } from './asks.ts';

type Option = Question['options'][number] & { value: string | boolean };

const YES_OR_NO: Option[] = [
  { label: 'Yes', value: true },
  { label: 'No', value: false },
];

function optionsOf(field: Json): Option[] {
  if (field.type === 'boolean') return YES_OR_NO;
  const list = field.type === 'array' ? asObject(field.items) : field;
  if (Array.isArray(list.enum)) return list.enum.map((value) => ({ label: asString(value), value: asString(value) }));
  return asObjects(list.oneOf ?? list.anyOf).map(({ const: value, title, description }) => ({
    label: asString(title) || asString(value),
    description: asString(description) || undefined,
    value: asString(value),
  }));
}

/** Several choices come joined by commas, and a label may have a comma too. */
function chosenAmong(options: Option[], reply: string): Option[] | undefined {
  const chosen: Option[] = [];
  const longestFirst = options.toSorted((a, b) => b.label.length - a.label.length);
  for (let rest = `${reply.toLowerCase()},`; rest; ) {
    const next = longestFirst.find(({ label }) => rest.startsWith(`${label.toLowerCase()},`));
    if (!next) return undefined;
    chosen.push(next);
    rest = rest.slice(next.label.length + 1).trimStart();
  }
  return chosen;
}

/** An adapter may mark a list that also takes the person's own words. */
const takesOwnWords = (field: Json): boolean => asObject(asObject(field._meta).farhand).takesOwnWords === true;

/** Undefined if the field does not take that reply. */
function fieldValue(field: Json, reply: string): ElicitationContentValue | undefined {
  const options = optionsOf(field);
  const chosen = chosenAmong(options, reply)?.map(({ value }) => value);
  if (!chosen && takesOwnWords(field)) return field.type === 'array' ? [reply] : reply;
  if (field.type === 'array') return chosen?.map(String);
  if (options.length > 0) return chosen?.length === 1 ? chosen[0] : undefined;
  if (field.type !== 'number' && field.type !== 'integer') return reply;
  return (field.type === 'integer' ? Number.isInteger : Number.isFinite)(Number(reply)) ? Number(reply) : undefined;
}

function expected(field: Json): string {
  const labels = optionsOf(field).map(({ label }) => label);
  if (labels.length > 0) return `only ${field.type === 'array' ? 'some' : 'one'} of: ${labels.join(', ')}`;
  return field.type === 'integer' ? 'a whole number' : 'a number';
}

/** A form with no fields asks only for a yes or a no. */
export function questionRequest(message: string, schema: unknown): Request<CreateElicitationResponse> {
  const named = Object.entries(asObject(asObject(schema).properties));
  const fields = named.length > 0 ? named.map(([, field]) => asObject(field)) : [{ type: 'boolean' }];
  const questions = fields.map((field, index) => {
    const own = [asString(field.title), asString(field.description)].filter(Boolean);
    const options = optionsOf(field).map(({ label, description }) => ({ label, description }));
    return {
      question:
        fields.length === 1 ? [...new Set([message, ...own])].join('\n') : own.join(': ') || (named[index]?.[0] ?? ''),
      options,
      onlyOptions: (options.length > 0 && !takesOwnWords(field)) || undefined,
      multiSelect: field.type === 'array' || undefined,
    };
  });
  return {
    card: { kind: 'question', title: message, detail: { questions } },
    cancelled: { action: 'cancel' },
    respond(answer) {
      const replies = repliesIn(answer);
      if (replies.length === 0) return { action: 'decline' };
      const values = fields.map((field, index) => fieldValue(field, replies[index] ?? ''));
      const wrong = values.indexOf(undefined);
      if (wrong !== -1) return `For "${questions[wrong]?.question}", the agent takes ${expected(fields[wrong] ?? {})}.`;
      if (named.length === 0) return values[0] ? { action: 'accept', content: {} } : { action: 'decline' };
      return { action: 'accept', content: Object.fromEntries(named.map(([name], index) => [name, values[index]])) };
    },
  };
}
