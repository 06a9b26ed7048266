import { Command } from 'commander';
import { adminCommand } from './commands/admin.ts';
import { chatCommand } from './commands/chat.ts';
import { conversationsCommands } from './commands/conversations.ts';
import { diffCommand } from './commands/diff.ts';
import { doctorCommand } from './commands/doctor.ts';
import { engineCommand } from './commands/engine.ts';
import { forwardCommand } from './commands/forward.ts';
import { inboxCommand } from './commands/inbox.ts';
import { interruptCommand } from './commands/interrupt.ts';
import { linkCommand } from './commands/link.ts';
import { loginCommand } from './commands/login.ts';
import { logoutCommand } from './commands/logout.ts';
import { logsCommand } from './commands/logs.ts';
import { lsCommand } from './commands/ls.ts';
import { readCommand } from './commands/read.ts';
import { repoCommand } from './commands/repo.ts';
import { runCommands } from './commands/run.ts';
import { runnerCommand } from './commands/runner.ts';
import { scheduleCommand } from './commands/schedule.ts';
import { sendCommand } from './commands/send.ts';
import { serverCommand } from './commands/server.ts';
import { sessionCommand } from './commands/session.ts';
import { startCommand } from './commands/start.ts';
import { stopCommand } from './commands/stop.ts';
import { transcriptCommand } from './commands/transcript.ts';
import { undoCommand } from './commands/undo.ts';
import { upCommand } from './commands/up.ts';
import { worktreeCommand } from './commands/worktree.ts';
import { VERSION } from './install.ts';
import { leaveNpmScript } from './npm-script.ts';
import { fail, usageLine } from './terminal/explain.ts';
import { flushAndExit, ignoreClosedOutput } from './terminal/streams.ts';

const program = new Command('farhand')
  .description('Run coding agents on your own machine, and watch and drive them from anywhere.')
  .version(VERSION)
  .configureOutput({ outputError: (text, write) => write(`farhand: ${usageLine(text)}\n`) });

for (const register of [
  upCommand,
  linkCommand,
  runCommands,
  startCommand,
  lsCommand,
  inboxCommand,
  sendCommand,
  readCommand,
  logsCommand,
  diffCommand,
  undoCommand,
  forwardCommand,
  interruptCommand,
  stopCommand,
  sessionCommand,
  worktreeCommand,
  scheduleCommand,
  chatCommand,
  conversationsCommands,
  transcriptCommand,
  repoCommand,
  engineCommand,
  loginCommand,
  logoutCommand,
  runnerCommand,
  doctorCommand,
  serverCommand,
  adminCommand,
]) {
  register(program);
}

ignoreClosedOutput();
try {
  leaveNpmScript();
  await program.parseAsync();
} catch (error) {
  fail(error);
}
await flushAndExit();
