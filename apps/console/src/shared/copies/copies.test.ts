import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { copiedIds, forgetCopies, forgetCopy, keepCopy, pruneCopies, readCopy, setCopiesOwner } from './copies.ts';

const DAY_MS = 24 * 3600 * 1000;
const person = (user, org = 'org') => ({ user: { id: user }, org: { id: org } });
const ada = person('ada');
const events = (count, text = '') => Array.from({ length: count }, (_, index) => ({ seq: index + 1, data: { text } }));
const keep = (id, list = events(1), me = ada) =>
  keepCopy(me, { session: { id, access: 'drive' }, events: list, savedAt: Date.now() });
let storage;

beforeEach(() => {
  storage = Object.create({
    getItem: (key) => storage[key] ?? null,
    setItem: (key, value) => Object.assign(storage, { [key]: value }),
    removeItem: (key) => delete storage[key],
  });
  vi.stubGlobal('localStorage', storage).stubGlobal('window', globalThis).useFakeTimers();
  setCopiesOwner(ada);
});
afterEach(() => vi.unstubAllGlobals().useRealTimers());

test('only the last five sessions are kept, each with the end of its timeline', () => {
  for (const id of 'abcdefg') {
    vi.advanceTimersByTime(1);
    keep(id, id === 'g' ? events(100, 'x'.repeat(10_000)) : events(500));
  }
  expect(copiedIds().sort().join('')).toBe('cdefg');
  const edges = (id) => [0, -1].map((place) => readCopy(ada, id).events.at(place).seq);
  expect([edges('f'), edges('g')]).toEqual([
    [301, 500],
    [89, 100],
  ]);
  expect(readCopy(ada, 'f').session.access).toBe('view');
});

test('a copy goes after a week, and the person after a week away', () => {
  keep('old');
  vi.advanceTimersByTime(6 * DAY_MS);
  setCopiesOwner(ada);
  keep('new');
  vi.advanceTimersByTime(2 * DAY_MS);
  expect(readCopy(ada, 'old')).toBeUndefined();
  pruneCopies();
  expect(copiedIds()).toEqual(['new']);
  vi.advanceTimersByTime(6 * DAY_MS);
  pruneCopies();
  expect(Object.keys(storage)).toEqual([]);
});

test('a tab that stays open for weeks goes on keeping copies', () => {
  for (const days of [6, 6, 20]) {
    vi.advanceTimersByTime(days * DAY_MS);
    keep('one');
    expect(readCopy(ada, 'one').savedAt).toBe(Date.now());
  }
});

test.each([person('bob'), person('ada', 'other')])('nothing passes to %j, even from a tab left open', (next) => {
  keep('hers');
  expect(readCopy(next, 'hers')).toBeUndefined();
  setCopiesOwner(next);
  vi.advanceTimersByTime(DAY_MS);
  keep('late');
  expect(copiedIds()).toEqual([]);
});

test('a page that is leaving does not bring back what was removed', () => {
  forgetCopy('deleted');
  keep('deleted');
  expect(copiedIds()).toEqual([]);
  forgetCopies();
  keep('any');
  expect(Object.keys(storage)).toEqual([]);
});

test("another version's copies are removed unread", () => {
  keep('one');
  storage['farhand:copy-owner'] = JSON.stringify({ me: ada, build: 'other', savedAt: Date.now() });
  expect(readCopy(ada, 'one')).toBeUndefined();
  pruneCopies();
  expect(Object.keys(storage)).toEqual([]);
});
