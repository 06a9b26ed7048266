import { expect, it } from 'vitest';
import { callLines } from './ask-text.ts';

const shown = (input) => callLines({ name: 'edit', input }).slice(1);

it.each([
  ['a\nb\nc\n', 'a\nx\nc\n', ['@ "f"', '  a', '- b', '+ x', '  c']],
  ['a\na\n', 'a\na\na\n', ['@ "f"', '  a', '  a', '+ a']],
  ['a\n', '', ['@ "f"', '- a']],
  [null, 'a\n\n', ['@ "f" (new)', '+ a', '+ ']],
])('shows the change from %j to %j', (oldText, newText, lines) => {
  expect(shown({ diffs: [{ path: 'f', oldText, newText }] })).toEqual(lines);
});

it('hides nothing that stands beside diffs, or that only has their name', () => {
  const diff = { path: 'f', oldText: 'a', newText: '' };
  expect(shown({ diffs: [diff], command: 'rm f' })).toEqual(['  rm f', '@ "f"', '- a']);
  expect(shown({ diffs: [diff, 'more'] })).toEqual([`  diffs: ${JSON.stringify([diff, 'more'])}`]);
});
