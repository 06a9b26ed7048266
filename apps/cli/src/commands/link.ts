import type { Command } from 'commander';
import { renderUnicodeCompact } from 'uqr';
import { signedInClient } from '../client/client.ts';
import { openHome } from '../home.ts';
import { type JsonOption, print } from '../terminal/print.ts';
import { deviceAdvice } from '../up/advice.ts';

export function linkCommand(program: Command): void {
  program
    .command('link')
    .description('print a one-time sign-in link, with a QR code')
    .option('--json', 'print JSON')
    .action(async (options: JsonOption) => {
      const link = await signedInClient(openHome()).call('POST /v1/sign-in-links');
      const lines = [
        renderUnicodeCompact(link.url, { border: 2 }),
        link.url,
        `It works once, until ${new Date(link.expiresAt).toLocaleTimeString()}.`,
        ...deviceAdvice(link.url),
      ];
      print(options, link, lines.join('\n'));
    });
}
