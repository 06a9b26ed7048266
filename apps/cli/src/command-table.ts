import type { Command } from 'commander';

type Register = (program: Command) => void;

/** In the order of the help. A key is the names of the commands that its file registers. */
const COMMANDS: Record<string, () => Promise<Register>> = {
  up: async () => (await import('./commands/up.ts')).upCommand,
  link: async () => (await import('./commands/link.ts')).linkCommand,
  'run attach': async () => (await import('./commands/run.ts')).runCommands,
  start: async () => (await import('./commands/start.ts')).startCommand,
  ls: async () => (await import('./commands/ls.ts')).lsCommand,
  inbox: async () => (await import('./commands/inbox.ts')).inboxCommand,
  send: async () => (await import('./commands/send.ts')).sendCommand,
  read: async () => (await import('./commands/read.ts')).readCommand,
  logs: async () => (await import('./commands/logs.ts')).logsCommand,
  diff: async () => (await import('./commands/diff.ts')).diffCommand,
  undo: async () => (await import('./commands/undo.ts')).undoCommand,
  forward: async () => (await import('./commands/forward.ts')).forwardCommand,
  interrupt: async () => (await import('./commands/interrupt.ts')).interruptCommand,
  stop: async () => (await import('./commands/stop.ts')).stopCommand,
  session: async () => (await import('./commands/session.ts')).sessionCommand,
  worktree: async () => (await import('./commands/worktree.ts')).worktreeCommand,
  schedule: async () => (await import('./commands/schedule.ts')).scheduleCommand,
  chat: async () => (await import('./commands/chat.ts')).chatCommand,
  'conversations watch resume': async () => (await import('./commands/conversations.ts')).conversationsCommands,
  transcript: async () => (await import('./commands/transcript.ts')).transcriptCommand,
  repo: async () => (await import('./commands/repo.ts')).repoCommand,
  root: async () => (await import('./commands/root.ts')).rootCommand,
  engine: async () => (await import('./commands/engine.ts')).engineCommand,
  login: async () => (await import('./commands/login.ts')).loginCommand,
  logout: async () => (await import('./commands/logout.ts')).logoutCommand,
  runner: async () => (await import('./commands/runner.ts')).runnerCommand,
  'upgrade set-up next-steps self-test': async () => (await import('./commands/upgrade.ts')).upgradeCommands,
  doctor: async () => (await import('./commands/doctor.ts')).doctorCommand,
  server: async () => (await import('./commands/server.ts')).serverCommand,
  admin: async () => (await import('./commands/admin.ts')).adminCommand,
};

/** Loads only the command that is named. Any other word gets them all, for the help or a suggestion. */
export function loadCommands(firstWord = ''): Promise<Register[]> {
  const all = Object.entries(COMMANDS);
  const named = all.filter(([names]) => names.split(' ').includes(firstWord));
  return Promise.all((named.length > 0 ? named : all).map(([, load]) => load()));
}
