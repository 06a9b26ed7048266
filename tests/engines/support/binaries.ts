import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'vitest';
import { ENGINE_BIN_DIR } from './scratch.ts';

/** A suite that needs a real CLI. Where that is not installed, it is reported as skipped, with the remedy. */
export function describeWithBinary(
  binary: 'claude' | 'codex' | 'gemini' | 'opencode',
  name: string,
  suite: () => void,
): void {
  if (existsSync(join(ENGINE_BIN_DIR, binary))) {
    describe(name, suite);
    return;
  }
  const reason = `${binary} is not installed in tests/engines; "npm test" installs it`;
  console.warn(`Skipped "${name}": ${reason}.`);
  it(name, (context) => context.skip(reason));
}
