import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CUT_NOTE, inMessages, proseParts, spread } from './fit.ts';

const piece = fc.oneof(
  fc.constantFrom(' ', '\n', '😀', 'word'),
  fc.nat(700).map((count) => '😀x'.repeat(count)),
);
const part = fc.record({ style: fc.constantFrom('text', 'code'), text: fc.array(piece).map((all) => all.join('')) });
const letters = (parts) => parts.map(({ text }) => text.replace(/\s/g, '')).join('');

test('spreading loses nothing but space, splits no character, and leaves room in each message', () => {
  const holds = (parts, maxCharacters) => {
    const messages = spread(parts, maxCharacters);
    expect(letters(messages.flat())).toBe(letters(parts));
    for (const message of messages) {
      expect(message.map(({ text }) => text).join('\n\n').length).toBeLessThanOrEqual(maxCharacters - 600);
      expect(message.length).toBeLessThan(20);
      expect(message.every(({ text }) => text.trim() && text.isWellFormed())).toBe(true);
    }
  };
  fc.assert(fc.property(fc.array(part, { maxLength: 40, size: 'max' }), fc.integer({ min: 1000, max: 4096 }), holds), {
    seed: 1,
    numRuns: 25,
  });
});

test('what is left out is said, with the link', () => {
  const link = { label: 'Open', url: 'https://example.com' };
  const [first, last, more] = inMessages([{ style: 'text', text: 'a'.repeat(5000) }], {
    maxCharacters: 1600,
    most: 2,
    link,
    alwaysLinks: false,
  });
  expect([first.link, last.link, last.parts.at(-1), more]).toEqual([undefined, link, CUT_NOTE, undefined]);
});

test('a code block becomes code, and one that is never closed stays as it was written', () => {
  expect(proseParts('Run:\n```sh\n  make\n```\nthen\n```js\nopen')).toEqual([
    { style: 'text', text: 'Run:' },
    { style: 'code', text: '  make' },
    { style: 'text', text: 'then\n```js\nopen' },
  ]);
});
