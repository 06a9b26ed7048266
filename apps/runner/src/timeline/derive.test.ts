import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { claude } from '../engines/claude/engine.ts';
import { EVIDENCE_DEADLINE_MS } from './delivery-tracker.ts';
import { deriveEvents } from './derive.ts';
import { Progress } from './progress.ts';

const AT = Date.UTC(2026, 0, 1);
let folder: string;
let progress: Progress;

const append = (name, value) => appendFileSync(join(folder, name), `${JSON.stringify(value)}\n`);
const journal = (entry) => append('journal', { at: AT, ...entry });
function bind(id, source) {
  journal({
    type: 'hook',
    name: 'SessionStart',
    payload: { session_id: id, transcript_path: join(folder, id), source },
  });
}
function prompt(conversation, content) {
  const entry = { type: 'user', uuid: randomUUID(), timestamp: new Date(AT).toISOString(), origin: { kind: 'human' } };
  append(conversation, { ...entry, message: { role: 'user', content } });
}
function type(text, typed?) {
  const id = randomUUID();
  journal({ type: 'typing', id, text, typed });
  journal({ type: 'typed', id });
  return id;
}
async function drain(now = AT) {
  const record = { cwd: '/', conversationId: 'a', continuity: 'fresh' };
  const events = [];
  for (let more = true; more; ) {
    const step = await deriveEvents(
      { record, engine: claude, files: { journal: join(folder, 'journal') } },
      progress,
      now,
    );
    events.push(...step.events);
    [more, progress] = [step.more, Progress.parse(JSON.parse(JSON.stringify(step.progress)))];
  }
  return events;
}
const summary = (events) =>
  events.filter(({ type }) => !type.startsWith('turn.')).map(({ type, data }) => data.state ?? data.text ?? type);

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'farhand-derive-'));
  progress = Progress.parse({});
  bind('a', 'startup');
  await drain();
});
afterEach(() => rmSync(folder, { recursive: true }));

it('calls a message unconfirmed at the deadline, and delivered on late evidence', async () => {
  const messageId = type('Fix\tit', 'A brief.\n\nFix\tit');
  expect(await drain(AT + EVIDENCE_DEADLINE_MS - 1)).toEqual([]);
  expect(summary(await drain(AT + EVIDENCE_DEADLINE_MS))).toEqual(['unconfirmed']);
  expect(await drain(AT + 2 * EVIDENCE_DEADLINE_MS)).toEqual([]);
  prompt('a', 'A brief.\n\nFix    it');
  expect((await drain()).map(({ data }) => data)).toEqual([
    { turnId: expect.any(String), messageId },
    { text: 'Fix\tit', messageId },
    { id: messageId, state: 'delivered' },
  ]);
});

it('reads the evidence before it applies a deadline that passed while no daemon ran', async () => {
  type('Fix it');
  prompt('a', 'Fix it');
  expect(summary(await drain(AT + 10 * EVIDENCE_DEADLINE_MS))).toEqual(['Fix it', 'delivered']);
});

it("does not take a person's other prompt as evidence", async () => {
  type('yes');
  prompt('a', 'yes and no');
  expect(summary(await drain())).toEqual(['yes and no']);
});

it('drains each transcript before the change or the end that closes it, and replays alike', async () => {
  prompt('a', 'before');
  bind('b', 'clear');
  prompt('b', 'after');
  journal({ type: 'hook', name: 'UserPromptSubmit', payload: {} });
  type('too late');
  journal({ type: 'exit', reason: 'lost', exitCode: null });
  const events = await drain();
  expect(summary(events)).toEqual(['before', 'conversation.changed', 'after', 'unconfirmed', 'session.ended']);
  expect(events.at(-1).data).toMatchObject({ reason: 'lost', midTurn: true });
  progress = Progress.parse({});
  expect(await drain(AT + 10 ** 9)).toEqual(events);
});

it("takes a dialog as proof of the command before it, and hides no other command as that one's echo", async () => {
  const id = randomUUID();
  journal({ type: 'typing', id, text: '/help', command: true });
  journal({ type: 'typed', id });
  const payload = { pid: 1, sessionId: 'a', status: 'waiting' };
  journal({ type: 'hook', name: 'StatusFile', payload: { ...payload, waitingFor: 'permission prompt' } });
  expect(await drain()).toEqual([]);
  journal({ type: 'hook', name: 'StatusFile', payload: { ...payload, waitingFor: 'dialog open' } });
  prompt('a', '<command-name>/context</command-name>');
  expect(summary(await drain())).toEqual(['/help', 'delivered', '/context']);
});

it('stays in a resumed conversation while the status file names the one before, and follows a later change', async () => {
  const statusFile = (sessionId, sessionSince) => {
    const payload = { pid: 1, cwd: '/', folder, sessionId, sessionSince, promptedAt: sessionSince + 1 };
    journal({ type: 'hook', name: 'StatusFile', payload });
  };
  const moves = async () => (await drain()).map(({ data }) => [data.to, data.cause]);
  bind('b', 'resume');
  statusFile('a', AT - 5000);
  expect(await moves()).toEqual([['b', 'resume']]);
  statusFile('a', AT + 5000);
  expect(await moves()).toEqual([['a', 'unknown']]);
});

it('does not return a message for a refusal that came before it was typed', async () => {
  const [refused, next] = [type('Forbidden'), randomUUID()];
  const promptSubmitEnding = { ending: { kind: 'blocked_by_hook' } };
  append('a', { type: 'system', uuid: randomUUID(), timestamp: new Date(AT + 100).toISOString(), promptSubmitEnding });
  journal({ type: 'typing', id: next, text: 'Allowed', at: AT + 500 });
  const outcomes = (await drain()).filter(({ type }) => type === 'message.state');
  expect(outcomes).toMatchObject([{ data: { id: refused, state: 'returned' } }]);
});

it('gives every message an outcome when a long journal is read again', async () => {
  const ids = Array.from({ length: 25 }, (_, index) => type(`Step ${index}`));
  for (const index of ids.keys()) prompt('a', `Step ${index}`);
  const outcomes = (await drain()).filter(({ type }) => type === 'message.state');
  expect(outcomes.map(({ data }) => data.id)).toEqual(ids);
});
