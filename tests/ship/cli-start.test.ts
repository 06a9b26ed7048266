import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { runCli, scratchFolder } from '../support/cli.ts';

/** Less than zod alone. */
const BUDGET_BYTES = 300_000;

it.each(['ls', 'inbox', 'send', 'session'])(
  '`farhand %s` loads neither the schemas nor the runner',
  async (command) => {
    const folder = scratchFolder();
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const { stdout } = await runCli([command, '--help'], { env: { NODE_V8_COVERAGE: folder } });
    expect(stdout).toContain(`Usage: farhand ${command}`);
    const { result } = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8'));
    const sizes = result.filter(({ url }) => url.startsWith('file:')).map(({ url }) => statSync(new URL(url)).size);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(BUDGET_BYTES);
  },
);
