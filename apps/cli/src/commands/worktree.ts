import { randomUUID } from 'node:crypto';
import { Failure, type Tidied, type Worktree } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { repeatIfCut } from '../client/outage.ts';
import { findRepo, REPO_HELP } from '../client/repo.ts';
import { openHome } from '../home.ts';
import { agrees } from '../terminal/agrees.ts';
import { type JsonOption, oneLine, print, table } from '../terminal/print.ts';

type Options = JsonOption & { repo?: string; discard?: boolean; yes?: boolean; dryRun?: boolean };

function row({ name, branch, base, merged, inUse, unsaved, path }: Worktree): string[] {
  const state = [inUse && 'in use', unsaved].filter(Boolean).join(', ') || (merged ? 'clean, merged' : 'clean');
  return [name, branch ?? '(detached)', base ?? '', state, path];
}

function describeTidy(verb: string, going: Worktree[], kept: Tidied['kept']): string {
  const lines = [
    ...going.map(({ name, base }) => `${verb} ${name}: it is merged into ${base}.`),
    ...kept.map(({ name, reason }) => `Keeping ${name}. ${reason}`),
    going.length === 0 ? 'Nothing to remove.' : 'Their branches stay.',
  ];
  return lines.map(oneLine).join('\n');
}

async function tidy(options: Options): Promise<void> {
  const client = signedInClient(openHome());
  const { id } = await findRepo(client, options.repo);
  const plan = await client.call('GET /v1/repos/{id}/worktrees/tidy', { id });
  if (plan.notFetched) console.error(oneLine(plan.notFetched));
  const preview = describeTidy('Would remove', plan.removable, plan.kept);
  if (options.dryRun) return print(options, plan, preview);
  if (plan.removable.length === 0) return print(options, { removed: [], kept: plan.kept }, preview);
  if (!options.yes) {
    console.error(preview);
    if (!process.stdin.isTTY) throw new Failure('invalid_request', 'Nothing was removed. Add --yes to remove them.');
    if (!(await agrees('Remove them? [Y/n] '))) throw new Failure('conflict', 'Nothing was removed.');
  }
  const body = { id: randomUUID(), worktrees: plan.removable.map(({ name, branch }) => ({ name, branch })) };
  const tidied = await repeatIfCut(() => client.call('POST /v1/repos/{id}/worktrees/tidy', { id, body }));
  print(options, tidied, describeTidy('Removed', tidied.removed, tidied.kept));
}

export function worktreeCommand(program: Command): void {
  const worktree = program.command('worktree').description('list and remove the worktrees that sessions were given');
  const command = (name: string, description: string): Command =>
    worktree.command(name).description(description).option('--repo <repo>', REPO_HELP).option('--json', 'print JSON');

  command('ls', "list a repo's worktrees")
    .alias('list')
    .action(async (options: Options) => {
      const client = signedInClient(openHome());
      const repo = await findRepo(client, options.repo);
      const items = await client.list('GET /v1/repos/{id}/worktrees', { id: repo.id });
      const empty = oneLine(`${repo.name} has no worktrees. Make one with \`farhand start --worktree\`.`);
      print(
        options,
        { items, next: null },
        items.length ? table(['NAME', 'BRANCH', 'BASE', 'STATE', 'PATH'], items.map(row)) : empty,
      );
    });

  command('remove', 'remove a worktree; its branch stays')
    .alias('rm')
    .argument('<name>', 'its name or branch')
    .option('--discard', 'remove it even with unsaved work, which is lost')
    .action(async (name: string, options: Options) => {
      const client = signedInClient(openHome());
      const repo = await findRepo(client, options.repo);
      const discard = options.discard ? name : undefined;
      const removed = await client.call('POST /v1/repos/{id}/worktrees/remove', {
        id: repo.id,
        body: { name, discard },
      });
      print(
        options,
        removed,
        oneLine(`Removed ${removed.path}.${removed.branch ? ` The branch ${removed.branch} stays.` : ''}`),
      );
    });

  command('tidy', 'remove the worktrees that are merged and hold nothing unsaved; their branches stay')
    .option('-y, --yes', 'remove them without asking')
    .option('-n, --dry-run', 'only say which would go')
    .action(tidy);
}
