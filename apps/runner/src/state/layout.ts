import { join, resolve } from 'node:path';

type Entry =
  | 'pairing.json'
  | 'daemon.json'
  | 'link.json'
  | 'chat'
  | 'tickets'
  | 'engines'
  | 'offers'
  | 'hook'
  | 'node'
  | 'repos'
  | 'roots'
  | 'clones'
  | 'runtime'
  | 'sessions'
  | 'checkpoints'
  | 'workspaces'
  | 'worktrees';

/** Everything that the runner keeps is one of these entries under `<home>/runner`. */
export function statePath(home: string, entry: Entry): string {
  return resolve(home, 'runner', entry);
}

export interface SessionFiles {
  folder: string;
  /** What was launched. The daemon writes it once, before it starts the host. */
  record: string;
  /** What happened. The host appends to it, and the daemon only once the host is gone. */
  journal: string;
  /** What was said and done, for an agent that speaks ACP. The host appends to it. */
  conversation: string;
  /** The last screen, as text. */
  screen: string;
  /** The host's standard error. */
  log: string;
  /** Exists once the server has every event of an ended session. */
  synced: string;
  /** Exists once its journal has been found damaged, which the host's later writes could hide. */
  damaged: string;
  /** Which check was started last, and its process. */
  check: string;
  /** How that check ended. */
  checkResult: string;
  /** The time up to which only the setup and checks wrote in its worktree. */
  untouched: string;
  /** Names the checkpoint that it began with. */
  start: string;
  /** Files that people sent to its agent. */
  attachments: string;
}

export function sessionFiles(home: string, sessionId: string): SessionFiles {
  const folder = join(statePath(home, 'sessions'), sessionId);
  return {
    folder,
    record: join(folder, 'record.json'),
    journal: join(folder, 'journal.jsonl'),
    conversation: join(folder, 'conversation.jsonl'),
    screen: join(folder, 'screen.txt'),
    log: join(folder, 'host.log'),
    synced: join(folder, 'synced'),
    damaged: join(folder, 'damaged'),
    check: join(folder, 'check.json'),
    checkResult: join(folder, 'check-result.json'),
    untouched: join(folder, 'untouched.json'),
    start: join(folder, 'start.json'),
    attachments: join(folder, 'attachments'),
  };
}
