import { Failure } from '@farhand/protocol';
import type { Command } from 'commander';
import { TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';

export function runCommands(program: Command): void {
  program
    .command('run')
    .description('start a session in this folder and this terminal; Ctrl-] detaches')
    .usage('[options] [engine] [-- args...]')
    .argument('[engine]', "claude, codex, gemini, shell or one that you added (default: the repo's)")
    .argument('[args...]', 'for the engine; they never leave this machine')
    .option('-y, --yes', 'add this folder as a repo without asking, if it is in none')
    .configureOutput({
      outputError: (text, write) =>
        write(`farhand: ${text.replace(/^error: /, '').split('\n')[0]}. Put -- before the engine's own options.\n`),
    })
    .action(async (_engine: string, _args: string[], options: { yes?: boolean }, command: Command) => {
      // commander drops the `--`, which is what tells an engine from an argument.
      const separator = process.argv.indexOf('--');
      const args = separator < 0 ? [] : process.argv.slice(separator + 1);
      const [engine, stray] = command.args.slice(0, command.args.length - args.length);
      if (stray)
        throw new Failure('invalid_request', `Put -- before the engine's arguments: \`farhand run ${engine} -- ...\`.`);
      const { run } = await import('../run/run.ts');
      await run(openHome(), { engine, args, yes: options.yes === true });
    });

  program
    .command('attach')
    .description('join a session in this terminal, on this machine or another; Ctrl-] detaches')
    .argument('[target]', `${TARGET_HELP} (default: the only one here)`)
    .action(async (target: string | undefined) => {
      const [{ attach }, { attachRemote }, { chooseSession }, { detachKey }, { requireTerminal }] = await Promise.all([
        import('../attach/attach.ts'),
        import('../attach/remote.ts'),
        import('../attach/choose.ts'),
        import('../attach/detach-key.ts'),
        import('../attach/own-terminal.ts'),
      ]);
      requireTerminal();
      const key = detachKey(process.env.FARHAND_DETACH_KEY);
      const chosen = await chooseSession(openHome(), target);
      await ('local' in chosen ? attach(chosen.local, key) : attachRemote(chosen.client, chosen.remote, key));
    });
}
