// Runs the seeded mix of faults for as long as asked: npm run faults -- --count 200 --seed 1
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';

function readOptions() {
  const options = {
    count: { type: 'string', default: '50' },
    seed: { type: 'string', default: String(randomInt(1, 1_000_000)) },
  };
  const { values } = parseArgs({ options });
  for (const [name, value] of Object.entries(values)) {
    const least = name === 'count' ? 1 : 0;
    if (!/^\d{1,9}$/.test(value.trim()) || Number(value) < least) {
      throw new Error(`--${name} is "${value}", and must be a whole number from ${least} to 999999999.`);
    }
  }
  return values;
}

try {
  const { count, seed } = readOptions();
  console.log(`Injecting ${count} faults from seed ${seed}.`);
  const env = { ...process.env, FARHAND_FAULT_COUNT: count, FARHAND_FAULT_SEED: seed };
  const args = ['vitest', 'run', 'tests/faults/mix.test.ts', '--reporter=verbose'];
  process.exitCode = spawnSync('npx', args, { env, stdio: 'inherit' }).status ?? 1;
} catch (error) {
  console.error(`faults: ${error.message} Usage: npm run faults -- --count 200 --seed 1`);
  process.exitCode = 1;
}
