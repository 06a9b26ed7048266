import { readFileSync } from 'node:fs';
import { EngineSupports } from '@farhand/protocol';
import { expect, it } from 'vitest';
import { BUILT_IN } from './catalog.ts';
import { customEngine } from './custom/engine.ts';
import { HOOK_HANDLERS } from './hook-catalog.ts';

const ENGINES = [...BUILT_IN, customEngine({ name: 'custom', label: 'Custom', agent: true, command: ['cat'] })];

it('has the same table of what each engine supports as the manual', () => {
  const page = readFileSync(new URL('../../../../docs/engines.md', import.meta.url), 'utf8');
  const lines = page.slice(page.indexOf('| Engine')).split('\n\n')[0].toLowerCase().split('\n');
  const [header, , ...rows] = lines.map((line) => line.replace(/[ `]/g, '').split('|').slice(1, -1));
  const features = EngineSupports.keyof().options;
  expect(header).toEqual(['engine', ...features.map((feature) => feature.toLowerCase())]);
  expect(rows).toEqual(
    ENGINES.map(({ name, supports }) => [name, ...features.map((key) => (supports[key] ? 'yes' : 'no'))]),
  );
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
