import { Failure } from '@farhand/protocol';
import type { Command } from 'commander';
import { type Finding, fault, messageOf } from '../doctor/finding.ts';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';

const MARKS = { ok: '✓', warning: '!', fault: '✗' };
const NAME_COLUMNS = 10;

function render(finding: Finding): string {
  const line = `${MARKS[finding.state]} ${finding.check.padEnd(NAME_COLUMNS)} ${oneLine(finding.detail)}`;
  return finding.state === 'ok' ? line : `${line}\n  ${' '.repeat(NAME_COLUMNS)} Fix: ${oneLine(finding.fix)}`;
}

async function doctor(options: JsonOption): Promise<void> {
  const [machine, state, network, node] = await Promise.all([
    import('../doctor/machine.ts'),
    import('../doctor/state.ts'),
    import('../doctor/network.ts'),
    import('../doctor/node.ts'),
  ]);
  const home = openHome();
  const checks = {
    files: state.checkState,
    node: node.checkNode,
    terminal: machine.checkTerminal,
    engines: machine.checkEngines,
    repos: machine.checkRepos,
    sleep: machine.checkSleep,
    network: network.checkNetwork,
    runner: network.checkRunner,
  };
  const found = Object.entries(checks).map(([name, check]) =>
    check(home).catch((error: unknown) => [fault(name, messageOf(error), 'Mend that, and run this again.')]),
  );
  const items = (await Promise.all(found)).flat();
  print(options, { items, next: null }, items.map(render).join('\n'));
  const failed = new Set(items.filter(({ state }) => state === 'fault').map(({ check }) => check));
  if (failed.size) throw new Failure('unavailable', `Failed: ${[...failed].join(', ')}. Each has its fix above.`);
}

export function doctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check this machine and its way to the server, and name the fix for each fault')
    .option('--json', 'print JSON')
    .action(doctor);
}
