import { readFileSync } from 'node:fs';
import { EngineSupports } from '@farhand/protocol';
import { expect, it } from 'vitest';
import { BUILT_IN } from './catalog.ts';
import { customEngine } from './custom/engine.ts';
import { HOOK_HANDLERS } from './hook-catalog.ts';

const ENGINES = [...BUILT_IN, customEngine({ name: 'custom', label: 'Custom', agent: true, command: ['cat'] })];

const MANUAL = '../../../../docs/engines.md';
const FEATURES = EngineSupports.keyof().options;

const line = (cells) => `| ${cells.join(' | ')} |\n`;
const heading = (key) => key[0].toUpperCase() + key.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
const cell = (has) => (has ? 'yes' : 'no');
const row = (name, supports) => line([name, ...FEATURES.map((key) => cell(supports[key]))]);

/** What an ACP agent supports follows what it says. The engine suites hold those with a row of their own to all of it. */
const SAYS_ALL = { resume: true, models: ['one'], modes: ['one'] };
const addedAcp = customEngine({ name: 'added', label: 'Added', agent: true, acp: true, command: ['cat'] });
const atMost = (engine) => (engine.withOffers?.(SAYS_ALL) ?? engine).supports;

it("gives the manual's table of what each engine supports", async () => {
  const named = BUILT_IN.filter(({ untested }) => !untested);
  const ifItSays = (key) =>
    atMost(addedAcp)[key] === addedAcp.supports[key] ? cell(addedAcp.supports[key]) : 'if it says';
  const table = [
    line(['Engine', ...FEATURES.map(heading)]),
    `|${'---|'.repeat(FEATURES.length + 1)}\n`,
    ...named.filter(({ agent }) => agent).map((engine) => row(`\`${engine.name}\``, atMost(engine))),
    row('Gemini CLI over ACP, added as `gemini-acp`', atMost(addedAcp)),
    line(['Other ACP agents', ...FEATURES.map(ifItSays)]),
    ...named.filter(({ agent }) => !agent).map(({ name, supports }) => row(`\`${name}\``, supports)),
    row('Other programs', ENGINES.at(-1).supports),
  ];
  const page = readFileSync(new URL(MANUAL, import.meta.url), 'utf8');
  await expect(page.replace(/^\| Engine .*\n(\|.*\n)+/m, table.join(''))).toMatchFileSnapshot(MANUAL);
});

it.each(ENGINES)(
  'claims for $name only what it has the parts for',
  ({ supports, record, conversations, startChatModel }) => {
    expect(supports).toMatchObject({
      timeline: record !== undefined,
      pickUp: conversations !== undefined,
      chat: startChatModel !== undefined,
    });
  },
);

it('gives no two engines a handler for the same hook name, since a call names no engine', () => {
  const names = HOOK_HANDLERS.flatMap(Object.keys);
  expect(names).toEqual([...new Set(names)]);
});
