import { expect, it } from 'vitest';
import { renderEvent, renderTotals } from './transcript-text.ts';

const render = (type, data) => renderEvent({ key: 'k', at: '2026-01-02T03:04:05.000Z', type, data });

it('spells out whatever a terminal would act on', () => {
  const text = '\x1b[31mred\x1b[0m \x1b]52;c;eA==\x07\x1b[2J\rover\x9b1A\u202Egnp';
  expect(render('assistant.message', { text })).toBe(
    'Agent     red \\u001b]52;c;eA==\\u0007\\u001b[2J\\u000dover\\u009b1A\\u202egnp\n',
  );
  expect(render('tool.call', { name: '\x1bc', input: { a: '\x9b' } })).toBe('Tool      \\u001bc {"a":"\\u009b"}\n');
});

it("indents an agent's lines, so that none passes for a prompt", () => {
  expect(render('assistant.message', { text: 'ok\r\nYou       yes' })).toBe('Agent     ok\n          You       yes\n');
});

it("dates a person's prompt and sets a subagent's apart", () => {
  expect(render('user.message', { text: 'hi' })).toBe('\n2026-01-02 03:04:05 UTC\nYou       hi\n');
  expect(render('user.message', { text: 'hi', agentId: 'a' })).toBe('  | Task      hi\n');
});

it('shortens long tool output and says by how much', () => {
  expect(render('tool.result', { output: 'line\n'.repeat(50), isError: true })).toMatch(
    /^Failed .*… 44 more lines\n$/s,
  );
});

it('mentions skipped lines only when there are some', () => {
  const usage = { input: 1200, output: 3, cacheRead: 0, cacheWrite: 0 };
  expect(renderTotals({ usage, skipped: 0 })).toBe('\nTokens: 1,200 input, 3 output, 0 cache read, 0 cache write\n');
  expect(renderTotals({ usage, skipped: 2 })).toMatch(/skipped.*: 2\n$/);
});
