import type { Command } from 'commander';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';

export function rootCommand(program: Command): void {
  const root = program.command('root').description('choose the folders in which you can add repos from the console');

  root
    .command('add')
    .description('let yourself add checkouts under a folder, or clone into it, from the console')
    .argument('<path>', 'the folder, such as ~/code')
    .option('--json', 'print JSON')
    .action(async (typed: string, options: JsonOption) => {
      const { addRoot } = await import('@farhand/runner');
      const path = addRoot(openHome(), typed);
      const next = 'In the console, Add repo now offers the checkouts under it, and clones into it.';
      print(options, { path }, oneLine(`Added the root ${path}. ${next}`));
    });

  root
    .command('ls')
    .alias('list')
    .description("list this machine's roots")
    .option('--json', 'print JSON')
    .action(async (options: JsonOption) => {
      const { listRoots, rootProblem } = await import('@farhand/runner');
      const items = listRoots(openHome()).map((path) => ({ path, problem: rootProblem(path) ?? null }));
      const lines = items.map(({ path, problem }) => oneLine(problem ?? path));
      print(options, { items, next: null }, lines.join('\n') || 'No roots yet. Add one with `farhand root add PATH`.');
    });

  root
    .command('remove')
    .alias('rm')
    .description('stop offering a root; its repos and files stay')
    .argument('<path>', 'the folder')
    .action(async (typed: string) => {
      const { removeRoot } = await import('@farhand/runner');
      console.log(oneLine(`Removed the root ${removeRoot(openHome(), typed)}. Its repos and files are untouched.`));
    });
}
