import { type EngineInfo, Failure } from '@farhand/protocol';
import type { VisibleRepo } from '../../fleet/repos/find.ts';

/** The agents whose turns and dialogs Farhand can see. */
function followedAgents({ runner }: VisibleRepo): EngineInfo[] {
  return runner.engines.filter(({ agent, supports }) => agent && supports.activity && supports.timeline);
}

export function reportsTurns(repo: VisibleRepo, engine: string): boolean {
  return followedAgents(repo).some(({ name }) => name === engine);
}

export function installedAgents(repo: VisibleRepo): string[] {
  return followedAgents(repo).flatMap(({ name, installed }) => (installed ? name : []));
}

export function requireAgent(repo: VisibleRepo, engine: string): void {
  if (reportsTurns(repo, engine)) return;
  const names = installedAgents(repo);
  const remedy =
    names.length > 0
      ? `Name an engine: ${names.join(', ')}.`
      : `Install one, such as Claude Code, on ${repo.runner.name}.`;
  throw new Failure(
    'unsupported_engine',
    `A run needs an agent that reports its turns, and never types into ${engine}. ${remedy}`,
  );
}

/** The wanted one, or else the repo's own or the first, of the agents that its machine can run now. */
export function installedAgent(repo: VisibleRepo, wanted: string | undefined): string {
  const installed = installedAgents(repo);
  const engine = wanted ?? [repo.engine, ...installed].find((name) => installed.includes(name)) ?? repo.engine;
  requireAgent(repo, engine);
  if (installed.includes(engine)) return engine;
  const others = installed.length > 0 ? `, or name one of: ${installed.join(', ')}` : '';
  throw new Failure('unsupported_engine', `${engine} is not installed on ${repo.runner.name}. Install it${others}.`);
}
