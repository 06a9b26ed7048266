import { isDeepStrictEqual } from 'node:util';
import { Build } from '@farhand/protocol';
import { daemonPid, readJson, replaceFile, statePath } from '@farhand/runner/state';
import { z } from 'zod';

/** What a daemon last said of its link, for `runner status` and `doctor`, which must not dial as it. */
const LinkReport = z.object({
  pid: z.int(),
  build: Build.optional(),
  state: z.enum(['online', 'offline', 'revoked']),
  reason: z.string().optional(),
  unknownSessions: z.array(z.string()).optional(),
});
export type LinkReport = z.infer<typeof LinkReport>;

/** Writes nothing if the file says so already. */
export function reportLink(home: string, link: Omit<LinkReport, 'pid'>): void {
  const [file, report] = [statePath(home, 'link.json'), { ...link, pid: process.pid }];
  if (!isDeepStrictEqual(readJson(file, LinkReport), report)) replaceFile(file, JSON.stringify(report));
}

/** Only the running daemon's report counts, unless it stopped because it was revoked. */
export function linkReport(home: string): LinkReport | undefined {
  const report = readJson(statePath(home, 'link.json'), LinkReport);
  const pid = daemonPid(home);
  return (pid ? report?.pid === pid : report?.state === 'revoked') ? report : undefined;
}

/** Of the last daemon to have run in this home, even if it has ended. */
export function lastBuildOf(home: string): Build | undefined {
  return readJson(statePath(home, 'link.json'), LinkReport)?.build;
}

export function describeDaemon(home: string): string {
  const report = linkReport(home);
  if (report?.state === 'online') return 'The runner is running, and online.';
  if (report?.state === 'offline') return `The runner is running, but offline. ${report.reason}.`;
  if (report?.reason) return report.reason;
  return daemonPid(home)
    ? 'The runner is running, and has not reported on its link yet.'
    : 'The runner is stopped; `farhand runner` starts it.';
}
