import type { Adapter, AdapterLaunch } from '../../host/acp-adapter.ts';
import { askingConfig, readRules } from './launch.ts';
import { withPlugin } from './plugin.ts';
import { Relay } from './relay.ts';
import { Server } from './server.ts';

/** OpenCode always runs with rules that ask first. In a looser mode, the adapter answers for the person. */
export async function startAdapter(given: AdapterLaunch): Promise<Adapter> {
  // Without the plugin, the first run would exit during the fetch, and the second wait a minute for its lock.
  const launch = withPlugin(given);
  const rules = await readRules(launch);
  const server = await Server.reserve(launch.cwd);
  const env = {
    ...launch.env,
    ...server.env,
    OPENCODE_CONFIG_CONTENT: askingConfig(launch, rules),
    OPENCODE_ENABLE_QUESTION_TOOL: '1',
  };
  return {
    command: { file: launch.file, args: [...launch.args, ...server.args], cwd: launch.cwd, env },
    connect: (link) => new Relay(link, server, rules),
  };
}
