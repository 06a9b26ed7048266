import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { claudeTranscript } from '../../apps/runner/src/engines/claude/transcript.ts';
import { listClaudeConversations } from '../../apps/runner/src/engines/claude/transcript-list.ts';
import { codexTranscript } from '../../apps/runner/src/engines/codex/transcript.ts';
import { listCodexConversations } from '../../apps/runner/src/engines/codex/transcript-list.ts';
import { geminiTranscript } from '../../apps/runner/src/engines/gemini/transcript.ts';
import { filesIn } from '../../apps/runner/src/transcripts/files.ts';
import {
  claudeScratch,
  codexScratch,
  describeWithBinary,
  geminiScratch,
  heldReply,
  openCli,
  REPLY_USAGE,
  startModelServer,
} from './support/index.ts';
import { drain, outline } from './support/transcripts.ts';

const PROMPT = 'Print the greeting';
/** On a busy machine, Gemini CLI loses the output of a command that exits at once. */
const COMMAND = 'echo hello from the tool; sleep 0.5';
const firstOf =
  (list) =>
  async ({ configDir, cwd }) =>
    (await list(configDir, cwd))[0]?.file;

// The prompt is an argument, so that nothing depends on when a CLI is ready for keys.
const ENGINES = [
  {
    format: claudeTranscript,
    makeScratch: (modelUrl) => claudeScratch({ modelUrl, settings: { permissions: { allow: ['Bash'] } } }),
    args: ['--permission-mode', 'manual', PROMPT],
    call: { name: 'Bash', input: { command: COMMAND } },
    find: firstOf(listClaudeConversations),
  },
  {
    format: codexTranscript,
    makeScratch: (modelUrl) => codexScratch({ modelUrl, config: 'sandbox_mode = "danger-full-access"' }),
    args: ['--no-daemon', PROMPT],
    call: { name: 'exec_command', input: { cmd: COMMAND } },
    find: firstOf(listCodexConversations),
  },
  {
    format: geminiTranscript,
    makeScratch: (modelUrl) => geminiScratch({ modelUrl }),
    args: ['--yolo', '--prompt-interactive', PROMPT],
    call: { name: 'run_shell_command', input: { command: COMMAND } },
    find: async ({ configDir }) =>
      (await filesIn(join(configDir, 'tmp'), /^session-.*\.jsonl$/, { recursive: true }))[0],
  },
];

for (const { format, makeScratch, args, call, find } of ENGINES) {
  describeWithBinary(format.engine, `the transcript of the real ${format.engine}`, () => {
    it('is followed live through a tool call and an interrupt', { timeout: 120_000 }, async () => {
      const model = await startModelServer(({ toolResults }) =>
        toolResults.length > 0 ? heldReply().reply : { text: 'Running it.', toolCalls: [call] },
      );
      const scratch = makeScratch(model.url);
      const cli = openCli(scratch, format.engine, args);
      onTestFinished(async () => {
        await cli.kill();
        await model.close();
        scratch.remove();
      });

      const events = [];
      let cursor: Parameters<typeof drain>[1];
      async function follow() {
        const file = await find(scratch);
        const batch = file && (await drain({ file, format }, cursor));
        events.push(...(batch?.events ?? []));
        cursor = batch?.cursor;
        return outline(events);
      }

      const turn = [
        `user.message ${PROMPT}`,
        'assistant.message Running it.',
        `tool.call ${call.name}`,
        'tool.result ok',
      ];
      await expect.poll(follow, { timeout: 90_000 }).toEqual(turn);
      await expect.poll(() => model.requests.at(-1).toolResults.join()).toContain('hello from the tool');
      cli.write('\x1b');
      await expect.poll(follow).toEqual([...turn, 'turn.interrupted']);

      expect(events.find(({ type }) => type === 'tool.result').data.output).toContain('hello from the tool');
      expect(events.findLast(({ type }) => type === 'usage').data).toMatchObject(REPLY_USAGE);
    });
  });
}
