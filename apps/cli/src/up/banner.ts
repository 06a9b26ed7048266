import { join } from 'node:path';

import type { LocalRepo } from '@farhand/runner';
import { readPairing } from '@farhand/runner/state';
import type { Client } from '../client/client.ts';
import { linkReport } from '../daemon/link-state.ts';
import { eventually } from '../lifetime.ts';
import { UNDER_NPM_START } from '../npm-script.ts';
import { readUpRecord } from '../server/up-record.ts';
import { oneLine, sessionCount } from '../terminal/print.ts';
import { deviceAdvice, previewAdvice } from './advice.ts';

const ONLINE_DEADLINE_MS = 30_000;

/** Waits until the server has this machine's runner online and lists the repo. False if it does not in time. */
export function repoOnline(client: Client, home: string, repo: LocalRepo): Promise<boolean> {
  const runnerId = readPairing(home)?.runnerId;
  return eventually(ONLINE_DEADLINE_MS, async () => {
    const runners = await client.list('GET /v1/runners');
    if (runners.find(({ id }) => id === runnerId)?.connectivity !== 'online') return false;
    const repos = await client.list('GET /v1/repos');
    return repos.some((listed) => listed.runnerId === runnerId && listed.path === repo.path);
  });
}

function whyOffline(home: string): string {
  return linkReport(home)?.state === 'revoked'
    ? 'revoked; stop `farhand up` and start it again to pair this machine anew'
    : 'offline; start it with `farhand runner`';
}

type Facts = { headline: string; home: string; repo: LocalRepo; online: boolean; running: number };

export async function printBanner(client: Client, { headline, home, repo, online, running }: Facts): Promise<void> {
  const link = await client.call('POST /v1/sign-in-links');
  const runner = online ? `online, ${sessionCount(running)} running` : whyOffline(home);
  const previewUrl = readUpRecord(home)?.previewUrl;
  const advice = [...deviceAdvice(link.url), ...(previewUrl ? [] : previewAdvice(link.url, client.url))];
  const lines = [
    headline,
    '',
    `  Sign in   ${link.url}`,
    '            The link works once; `farhand link` makes another.',
    `  Repo      ${oneLine(`${repo.name} (${repo.path}), default engine ${repo.engine}`)}`,
    `  Runner    ${runner}`,
    ...(previewUrl ? [`  Previews  ${previewUrl}`] : []),
    `  Logs      ${join(home, 'logs')}`,
    ...(advice.length ? ['', ...advice] : []),
    ...(UNDER_NPM_START ? ['', 'In this checkout, `farhand` is `node bin/farhand.js`.'] : []),
  ];
  console.log(`\n${lines.join('\n')}\n`);
}
