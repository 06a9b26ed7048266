import { vi } from 'vitest';
import { DEFAULT_ENGINES, STARTUP } from '../support/default-engines.ts';
import { describeWithBinary } from '../support/index.ts';
import { testApprovals } from './approvals.ts';
import { testCrashes } from './crashes.ts';
import { testFailures } from './failures.ts';
import { engineRig, type Rig } from './rig.ts';
import { testSupports } from './supports.ts';
import { testWork } from './work.ts';

/** What every agent must do. `own` adds tests of what is particular to this one, which share its session. */
export function describeGuarantees(engine: keyof typeof DEFAULT_ENGINES, own?: (rig: Rig) => void): void {
  vi.setConfig({ testTimeout: 2 * STARTUP.timeout });
  describeWithBinary(DEFAULT_ENGINES[engine].binary, `The guarantees of ${engine}`, () => {
    const rig = engineRig(engine);
    for (const addTests of [testSupports, testApprovals, testFailures, testCrashes, testWork, own]) addTests?.(rig);
  });
}
