import { pipeline } from 'node:stream/promises';
import type { WholeTranscript } from '@farhand/runner/transcripts';
import type { Command } from 'commander';
import { renderEvent, renderTotals } from '../logs/transcript-text.ts';
import type { JsonOption } from '../terminal/print.ts';

/** Written piece by piece, so that the events are never all in memory. The totals are known last. */
async function* asJson(transcript: WholeTranscript): AsyncGenerator<string> {
  yield `{"engine":${JSON.stringify(transcript.engine)},"events":[`;
  let separator = '';
  for await (const events of transcript.batches) {
    if (events.length === 0) continue;
    yield `${separator}${JSON.stringify(events).slice(1, -1)}`;
    separator = ',';
  }
  yield `],"usage":${JSON.stringify(transcript.usage)},"skipped":${transcript.skipped}}\n`;
}

async function* asText(transcript: WholeTranscript): AsyncGenerator<string> {
  yield `Engine: ${transcript.engine}\n`;
  for await (const events of transcript.batches) yield events.map(renderEvent).join('');
  yield renderTotals(transcript);
}

async function printTranscript(file: string, { json }: JsonOption): Promise<void> {
  const { openTranscript } = await import('@farhand/runner/transcripts');
  const opened = await openTranscript(file);
  await pipeline(json ? asJson(opened) : asText(opened), process.stdout, { end: false }).catch(
    (error: NodeJS.ErrnoException) => {
      // A reader such as `head` has seen enough.
      if (error.code !== 'EPIPE') throw error;
    },
  );
}

export function transcriptCommand(program: Command): void {
  program
    .command('transcript')
    .description('print a Claude Code, Codex or Gemini CLI transcript; needs no server')
    .argument('<file>', 'the transcript; its engine is told from its content')
    .option('--json', 'print JSON')
    .action(printTranscript);
}
