/** The chat's slash commands. `@repo` is optional wherever the chat has a repo, or there is only one. */
export const CHAT_COMMANDS = [
  { name: 'inbox', usage: '/inbox [@repo]', summary: 'Show what needs you' },
  { name: 'send', usage: '/send [@repo] TEXT', summary: 'Send TEXT to the session as it is' },
  { name: 'sessions', usage: '/sessions [@repo]', summary: 'List live sessions' },
  {
    name: 'start',
    usage: '/start [@repo] [--engine NAME] [--worktree] [--beside] [--mode NAME] [--model NAME] [PROMPT]',
    summary: "Start a session. --beside starts it in the folder of this chat's session",
  },
  { name: 'wait', usage: '/wait [SESSION]', summary: "Show the agent's reply when its turn ends" },
  { name: 'interrupt', usage: '/interrupt [SESSION]', summary: "Interrupt the agent's turn" },
  { name: 'read', usage: '/read [@repo]', summary: 'Show the screen, or the conversation' },
  { name: 'timeline', usage: '/timeline [@repo]', summary: 'Show what the agent has said and done lately' },
  { name: 'diff', usage: '/diff [--uncommitted] [--turn] [--part N] [PATH]', summary: 'Show what has changed' },
  { name: 'file', usage: '/file [--part N] PATH', summary: 'Show a file or a folder' },
  { name: 'preview', usage: '/preview [PORT]', summary: 'Link to the running app' },
  { name: 'commit', usage: '/commit MESSAGE', summary: 'Commit all uncommitted files' },
  { name: 'push', usage: '/push', summary: 'Push the branch' },
  { name: 'pr', usage: '/pr [--draft] TITLE', summary: 'Open a pull request. Further lines are its description' },
  { name: 'undo', usage: '/undo [SESSION]', summary: "Put back the files that the agent's last turn changed" },
  {
    name: 'work',
    usage: '/work [@repo] [--engine NAME] [--worktree] OBJECTIVE',
    summary: "Start a run, which keeps an agent at it until the repo's check passes",
  },
  { name: 'pause', usage: '/pause [SESSION]', summary: 'Pause the run' },
  { name: 'continue', usage: '/continue [SESSION]', summary: 'Resume the paused run' },
  { name: 'stop', usage: '/stop [SESSION]', summary: 'Stop the run, and leave its session running' },
  { name: 'search', usage: '/search [@repo] [--days N] WORDS', summary: 'Find sessions by a word or a file' },
  { name: 'usage', usage: '/usage [DAYS]', summary: 'Show tokens and cost, for today or the last DAYS' },
  { name: 'repos', usage: '/repos', summary: 'List repos and their machines' },
  { name: 'use', usage: '/use SESSION', summary: 'Switch this chat to another session' },
  { name: 'resume', usage: '/resume [SESSION]', summary: 'Go on from an ended session' },
  { name: 'end', usage: '/end [SESSION]', summary: 'Stop the session that this chat uses' },
  { name: 'help', usage: '/help', summary: 'List these commands' },
] as const;

/** A command's name and the rest. A path such as `/tmp/log` is plain words. */
export const CHAT_COMMAND = /^\/([a-z]*)(?:\s+([\s\S]*))?$/i;

export function isChatCommand(text: string): boolean {
  return CHAT_COMMAND.test(text.trim());
}
