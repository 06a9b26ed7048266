import { EngineSupports } from '@farhand/protocol';
import { expect, it } from 'vitest';
import type { Rig } from './rig.ts';
import { CONVERSATION_CHECKS } from './supports-conversations.ts';
import { STEERING_CHECKS } from './supports-steering.ts';
import { TURN_CHECKS } from './supports-turns.ts';

/** For each key of `supports`, what shows that a yes works, and that a no is refused cleanly or absent. */
export type Checks = { [Key in keyof EngineSupports]?: { yes?(rig: Rig): unknown; no?(rig: Rig): unknown } };

const CHECKS: Checks = { ...TURN_CHECKS, ...STEERING_CHECKS, ...CONVERSATION_CHECKS };

/** Holds an engine to its row of the manual's table. */
export function testSupports(rig: Rig): void {
  it('says that it supports what its row says', async () => {
    await expect.poll(async () => (await rig.session.session()).supports).toEqual(rig.row);
  });

  for (const key of EngineSupports.keyof().options) {
    const answer = rig.row[key] ? 'yes' : 'no';
    it(`keeps to its row: ${key}, ${answer}`, async () => {
      const check = CHECKS[key]?.[answer];
      if (!check) throw new Error(`Nothing checks a ${answer} for ${key}. Add a check in tests/engines/guarantees.`);
      await check(rig);
    });
  }
}
