import { describe, expect, it } from 'vitest';
import { claude } from '../engines/claude/engine.ts';
import { describeList } from './controls.ts';
import { answerDialog } from './steer.ts';

const CHOICES = { claude: { models: [], modes: ['manual'] } };
const dialog = (folder, options = ['No, exit', 'Yes, I trust this folder']) => [
  '─'.repeat(40),
  ' Trust this folder?',
  '',
  ` ${folder}`,
  '',
  ...options.map((label, index) => ` ${index === 0 ? '❯' : ' '} ${label}`),
  '',
  ' enter to confirm · esc to cancel',
];

/** A session that shows each of these screens in turn, and stays at the last. */
function showing(...screens) {
  const pressed = [];
  const seenAs = ({ lines, keyAt = 0 }) => ({ state: { keyAt, rows: lines.map((text) => ({ text, solid: text })) } });
  const session = {
    engine: claude,
    history: () => ({ openAsks: new Set() }),
    pressingKeys: (work) => work(),
    observe: async () => seenAs(screens.length > 1 ? screens.shift() : screens[0]),
    request: async (_, { keys }) => ({ taken: pressed.push(keys) > 0 }),
  };
  const idOf = (lines) => describeList(claude.readDialog(seenAs({ lines }))).id;
  const answer = (lines, option) => answerDialog(session, CHOICES, idOf(lines), { askId: 'ask', option });
  return { pressed, answer };
}

describe('presses no key', () => {
  const [shown, other] = [dialog('/shop'), dialog('/elsewhere')];

  it.each([
    ['another dialog has the same choices', [{ lines: other }], /closed or changed/],
    ['the dialog changes at the last moment', [{ lines: shown }, { lines: other }], /closed or changed/],
    ['a person has pressed one', [{ lines: shown }, { lines: shown, keyAt: 1 }], /Someone is typing/],
  ])('if %s', async (_, screens, cause) => {
    const { pressed, answer } = showing(...screens);
    await expect(answer(shown, 'No, exit')).rejects.toThrow(cause);
    expect(pressed).toEqual([]);
  });

  it("for an option that turns on a mode which the machine's owner does not allow", async () => {
    const lines = dialog('/shop', ['Yes, and use auto mode', 'No']);
    const { pressed, answer } = showing({ lines });
    await expect(answer(lines, 'Yes, and use auto mode')).rejects.toThrow(/does not allow the mode auto/);
    expect(pressed).toEqual([]);
  });
});

it('chooses in a dialog that has only been wrapped at another width', async () => {
  const { pressed, answer } = showing({ lines: dialog('/shop') }, { lines: dialog('/shop') }, { lines: [] });
  await answer(dialog('/sh\n op').join('\n').split('\n'), 'No, exit');
  expect(pressed).toEqual(['\r']);
});
