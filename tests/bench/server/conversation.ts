import { randomInt, randomUUID } from 'node:crypto';
import type { NewEvent } from '@farhand/protocol';

const SYLLABLES = 'ba con de er fig ga in js ko lo ment ne or pre qu re st ti un ver'.split(' ');
const WORDS = Array.from({ length: 5000 }, (_, number) =>
  Array.from(number.toString(20), (digit) => SYLLABLES[Number.parseInt(digit, 20)]).join(''),
);

/** About this many characters, in lines, with a few words common and most rare. */
function prose(characters: number): string {
  const words: string[] = [];
  for (let length = 0; length < characters; length += words[words.length - 1].length)
    words.push(WORDS[Math.floor(WORDS.length ** Math.random())] + (randomInt(10) === 0 ? '\n' : ' '));
  // Joined now. V8 would leave added strings in pieces until they are sent, which is timed.
  return words.join('');
}

export function event(type: string, data: object): NewEvent {
  return { key: randomUUID(), at: new Date().toISOString(), type, data } as NewEvent;
}

export const reply = () => event('assistant.message', { text: prose(400) });

export function usage() {
  const tokens = { input: 12, output: randomInt(900), cacheRead: randomInt(90_000), cacheWrite: randomInt(2000) };
  return event('usage', { ...tokens, replyId: `msg_${randomUUID()}`, model: 'claude-sonnet-4-5' });
}

function toolUse(outputCharacters: number) {
  const callId = `toolu_${randomUUID()}`;
  return [
    event('tool.call', { callId, name: 'Bash', input: { command: prose(60), description: prose(30) } }),
    usage(),
    event('tool.result', { callId, output: prose(outputCharacters), isError: false }),
  ];
}

/** A prompt, a thought, three tool calls with their results, a reply, and the usage of each step. */
export function turn(): NewEvent[] {
  return [
    event('user.message', { text: prose(150) }),
    event('assistant.thinking', { text: prose(300) }),
    ...[80, 400, 1500].flatMap(toolUse),
    reply(),
    usage(),
  ];
}

export function conversation(length: number): NewEvent[] {
  const events: NewEvent[] = [];
  while (events.length < length) events.push(...turn());
  return events.slice(0, length);
}
