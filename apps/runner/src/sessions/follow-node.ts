import type { Notice } from '@farhand/protocol';
import { unlessDiskFull } from '../os/files.ts';
import { NODE_IS_GONE } from '../os/node-launcher.ts';
import type { SessionRegistry } from './registry.ts';
import { unlessEnded } from './session.ts';

const NOTICE: Notice = {
  code: 'node_missing',
  text: `${NODE_IS_GONE} Until then no session can start on this machine, and this one's hooks and task tools may fail.`,
};

/** Keeps the launcher pointing at a Node that exists. If there is none, each running agent's timeline says so once. */
export async function followNode(registry: SessionRegistry): Promise<void> {
  const { node } = registry.machine.runtime;
  if (await node.exists()) return void unlessDiskFull(() => node.install());
  const untold = registry.running().filter((each) => each.engine.agent && !each.history().noticeCodes.has(NOTICE.code));
  await Promise.all(untold.map((session) => session.request('notice', NOTICE).catch(unlessEnded)));
}
