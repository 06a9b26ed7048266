import { claudeScratch, codexScratch, geminiScratch, opencodeScratch } from './scratch.ts';
import type { ModelRequest, Refusal } from './script.ts';

/** Gemini CLI takes tens of seconds to start on a busy machine. */
export const STARTUP = { timeout: 120_000 };

/** The word after the last `Say` that the model was sent, or `Done.` */
export const said = ({ prompt }: ModelRequest): string => [...prompt.matchAll(/Say (\w+)/g)].at(-1)?.[1] ?? 'Done.';

/** Gemini CLI meets this with a dialog. */
export const DAILY_QUOTA: Refusal = {
  status: 429,
  message: 'Over quota',
  error: {
    status: 'RESOURCE_EXHAUSTED',
    details: [
      {
        '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
        violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel-FreeTier' }],
      },
    ],
  },
};

const seconds = (time: Date): number => time.getTime() / 1000;

const codexQuota = (usedPercent: number, resetsAt: Date) => ({
  'x-codex-primary-used-percent': String(usedPercent),
  'x-codex-primary-window-minutes': '300',
  'x-codex-primary-reset-at': String(seconds(resetsAt)),
});

/** Codex's default models call their tools from JavaScript. */
const codexScript = (input: string) => ({ name: 'exec', input });

const GEMINI = {
  binary: 'gemini',
  scratch: geminiScratch,
  model: 'auto',
  otherModel: { choice: 'gemini-2.5-pro', asked: 'gemini-2.5-pro', back: 'auto' },
  mode: 'default',
  looserMode: 'yolo',
  takesBack: true,
  // On a busy machine, it loses the output of a command that exits at once.
  shell: (command) => ({ name: 'run_shell_command', input: { command: `${command}; sleep 0.5` } }),
  write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  usageLimit: (resetsAt: Date): Refusal => ({
    status: 429,
    message: `You have exhausted your capacity on this model. Your quota will reset after ${Math.ceil(seconds(resetsAt) - Date.now() / 1000)}s.`,
    error: {
      status: 'RESOURCE_EXHAUSTED',
      details: [
        {
          '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
          reason: 'QUOTA_EXHAUSTED',
          domain: 'cloudcode-pa.googleapis.com',
        },
      ],
    },
  }),
};

/**
 * All that differs between the engines, each under its default model.
 *
 * - `acp`: the command with which `farhand engine add --acp` makes it an engine.
 * - `otherModel`: the `choice` that selects it, the name that is then `asked` for, and the choice that goes `back`.
 * - `shell`, `write`, `look`, `taskTool`: the model's calls. Without `look` a picture must come with the prompt, and
 *   without `taskTool` the model must be offered none.
 * - `approval`: how its approvals are asked and answered, if not as a `permission`.
 * - `pictureAnswer`: what allows it to read an attachment, if it asks.
 * - `afterDenial`: the outcome of a turn in which a call was denied, if it does not go on.
 * - `takesBack`: it drops a prompt that is interrupted before any output.
 * - `usageLimit`, `quotaHeaders`: what its maker's API sends.
 * - `byHand`: its arguments for one turn outside Farhand, before the prompt.
 */
export const DEFAULT_ENGINES = {
  claude: {
    binary: 'claude',
    scratch: (model) => claudeScratch({ ...model, subscription: true }),
    // Its default under a subscription of an unknown plan.
    model: 'claude-sonnet-5-6',
    otherModel: { choice: 'opus', asked: 'claude-opus-5-6', back: 'sonnet' },
    mode: 'manual',
    looserMode: 'acceptEdits',
    shell: (command) => ({ name: 'Bash', input: { command } }),
    write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
    look: (file_path) => ({ name: 'Read', input: { file_path } }),
    taskTool: (name, input) => ({ name: `mcp__farhand_tasks__${name}`, input }),
    byHand: ['--print'],
    quotaHeaders: (resetsAt: Date) => ({
      'anthropic-ratelimit-unified-status': 'allowed',
      'anthropic-ratelimit-unified-5h-utilization': '0.25',
      'anthropic-ratelimit-unified-5h-reset': String(seconds(resetsAt)),
    }),
    takesBack: true,
    usageLimit: (resetsAt: Date): Refusal => ({
      status: 429,
      message: 'Limited',
      error: { type: 'rate_limit_error' },
      headers: {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
        'anthropic-ratelimit-unified-reset': String(seconds(resetsAt)),
      },
    }),
  },
  codex: {
    binary: 'codex',
    scratch: (model) => codexScratch({ ...model, defaultModel: true }),
    model: 'gpt-6.3-astra',
    otherModel: { choice: 'gpt-5.6-sol', asked: 'gpt-5.6-sol', back: 'gpt-6.3-astra' },
    mode: 'read-only',
    looserMode: 'danger-full-access',
    shell: (cmd) =>
      codexScript(
        `text(await tools.exec_command(${JSON.stringify({ cmd, sandbox_permissions: 'require_escalated' })}))`,
      ),
    write(path, content) {
      const patch = `*** Begin Patch\n*** Add File: ${path}\n${content.replace(/^(?=.)/gm, '+')}*** End Patch`;
      return codexScript(`text(await tools.apply_patch(${JSON.stringify(patch)}))`);
    },
    look: (path) => codexScript(`image(await tools.view_image(${JSON.stringify({ path })}))`),
    taskTool: (name, input) => codexScript(`text(await tools.mcp__farhand_tasks__${name}(${JSON.stringify(input)}))`),
    byHand: ['exec'],
    quotaHeaders: (resetsAt: Date) => codexQuota(25, resetsAt),
    usageLimit: (resetsAt: Date): Refusal => ({
      status: 429,
      message: 'Limited',
      error: { type: 'usage_limit_reached', code: undefined, resets_at: seconds(resetsAt) },
      headers: codexQuota(100, resetsAt),
    }),
  },
  gemini: {
    ...GEMINI,
    look: (file_path) => ({ name: 'read_file', input: { file_path } }),
    pictureAnswer: { option: 'Yes' },
    approval: { kind: 'dialog', allow: { option: 'Allow once' }, deny: { option: 'No, suggest changes (esc)' } },
    afterDenial: 'interrupted',
  },
  'gemini-acp': {
    ...GEMINI,
    acp: ['gemini', '--acp'],
    taskTool: (name, input) => ({ name: `mcp_farhand_tasks_${name}`, input }),
  },
  opencode: {
    binary: 'opencode',
    scratch: opencodeScratch,
    // It has no default of its own.
    model: 'scripted/large',
    otherModel: { choice: 'scripted/small', asked: 'small', back: 'scripted/large' },
    mode: 'ask',
    looserMode: 'configured',
    shell: (command) => ({ name: 'bash', input: { command, description: 'A command' } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
    taskTool: (name, input) => ({ name: `farhand_tasks_${name}`, input }),
    usageLimit: (resetsAt: Date): Refusal => ({
      status: 429,
      message: 'The usage limit has been reached',
      error: { type: 'usage_limit_reached', code: undefined, resets_at: seconds(resetsAt) },
    }),
  },
};
