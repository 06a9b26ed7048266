// Prints the totals of a vitest JSON report. A skipped test fails the run: CI has all that the suites need.
import { readFileSync } from 'node:fs';

const { testResults: files } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const tests = files.flatMap((file) => file.assertionResults);
const passed = tests.filter(({ status }) => status === 'passed').length;
const filesThatNeverRan = files.filter((file) => file.status === 'failed' && file.assertionResults.length === 0);
const failed = tests.length - passed + filesThatNeverRan.length;

for (const { status, fullName } of tests) {
  if (status !== 'passed' && status !== 'failed') console.log(`Skipped, which counts as failed: ${fullName}`);
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
