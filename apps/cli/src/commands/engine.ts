import type { EngineInfo } from '@farhand/protocol';
import type { Command } from 'commander';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print, table } from '../terminal/print.ts';

function toRow({ name, label, agent, installed, supports }: EngineInfo): string[] {
  const features = Object.entries(supports).flatMap(([feature, has]) => (has ? [feature] : []));
  const words = features.map((feature) => feature.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));
  return [name, label, agent ? 'agent' : 'program', installed ? 'yes' : 'no', words.join(', ')];
}

export function engineCommand(program: Command): void {
  const engine = program.command('engine').description('choose the programs that this machine can launch');

  engine
    .command('add')
    .description('offer any CLI as an engine, or replace one that was added')
    .usage('<name> [options] -- <command...>')
    .argument('<name>', 'what to call it')
    .argument('<command...>', 'the program and its arguments')
    .option('--label <label>', 'how the console shows it (default: its name)')
    .option('--agent', 'it takes prose, so it may be given a brief')
    .option('--acp', 'it is an agent that speaks the Agent Client Protocol on its standard streams')
    .option('--json', 'print JSON')
    .action(
      async (
        name: string,
        command: string[],
        options: JsonOption & { label?: string; agent?: boolean; acp?: boolean },
      ) => {
        const { addEngine } = await import('@farhand/runner');
        const added = addEngine(openHome(), { ...options, name, command });
        const next = `Make it a repo's default with \`farhand repo add PATH --engine ${added.name}\`.`;
        print(options, added, oneLine(`Added ${added.name} (${added.command[0]}). ${next}`));
      },
    );

  engine
    .command('ls')
    .alias('list')
    .description("list this machine's engines and what each supports")
    .option('--json', 'print JSON')
    .action(async (options: JsonOption) => {
      const { machineEngines } = await import('@farhand/runner');
      const items = machineEngines(openHome());
      const header = ['NAME', 'LABEL', 'KIND', 'INSTALLED', 'SUPPORTS'];
      print(options, { items, next: null }, table(header, items.map(toRow)));
    });

  engine
    .command('remove')
    .alias('rm')
    .description('stop offering an engine that was added; its sessions keep running')
    .argument('<name>', 'its name')
    .action(async (typed: string) => {
      const { listRepos, removeEngine } = await import('@farhand/runner');
      const home = openHome();
      const { name } = removeEngine(home, typed);
      console.log(`Removed ${name}. Its live sessions keep running.`);
      for (const repo of listRepos(home).filter((candidate) => candidate.engine === name)) {
        const remedy = 'Choose another with `farhand repo add PATH --engine ENGINE`.';
        console.error(oneLine(`It is still the default engine of ${repo.name} (${repo.path}). ${remedy}`));
      }
    });
}
