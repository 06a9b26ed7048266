import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { AdapterLaunch } from '../../host/acp-adapter.ts';
import { replaceFile } from '../../os/files.ts';
import { parseOwn } from './launch.ts';

/** Before it loads any plugin, OpenCode fetches a package that it lacks. With no network, its retries would outlast a launch. */
const FETCH_SETTINGS = { npm_config_fetch_retries: '0', npm_config_fetch_timeout: '15000' };
const KEPT_FROM_COMMANDS = ['OPENCODE_SERVER_PASSWORD', ...Object.keys(FETCH_SETTINGS)];

/**
 * OpenCode asks about the programs in a shell line, so it would run `> file` unasked. This refuses any line that it
 * has not asked about.
 */
const SOURCE = `export const Farhand = async () => {
  const asked = new Set();
  return {
    async event({ event: { type, properties } }) {
      if (type === 'permission.asked' && properties.permission === 'bash') asked.add(properties.tool?.callID);
    },
    async 'shell.env'({ callID }, { env }) {
      for (const name of ${JSON.stringify(KEPT_FROM_COMMANDS)}) env[name] = undefined;
      if (callID && !asked.delete(callID))
        throw new Error('This line names no program, so the user cannot be asked about it. Put "true; " before it.');
    },
  };
};
`;

export function withPlugin(launch: AdapterLaunch): AdapterLaunch {
  const file = join(launch.folder, 'plugin.js');
  replaceFile(file, SOURCE);
  const own = parseOwn(launch.env.OPENCODE_CONFIG_CONTENT);
  const config = { ...own, plugin: [own.plugin ?? [], pathToFileURL(file).href].flat() };
  return { ...launch, env: { ...launch.env, ...FETCH_SETTINGS, OPENCODE_CONFIG_CONTENT: JSON.stringify(config) } };
}
