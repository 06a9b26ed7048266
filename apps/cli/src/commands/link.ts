import { SignInLink } from '@farhand/protocol';
import type { Command } from 'commander';
import { renderUnicodeCompact } from 'uqr';
import { signedInClient } from '../client/client.ts';
import { openHome } from '../home.ts';
import { type JsonOption, print } from '../terminal/print.ts';

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export function linkCommand(program: Command): void {
  program
    .command('link')
    .description('print a one-time sign-in link, with a QR code')
    .option('--json', 'print JSON')
    .action(async (options: JsonOption) => {
      const link = await signedInClient(openHome()).post('/v1/sign-in-links', SignInLink);
      const lines = [
        renderUnicodeCompact(link.url, { border: 2 }),
        link.url,
        `It works once, until ${new Date(link.expiresAt).toLocaleTimeString()}.`,
      ];
      if (LOOPBACK.test(new URL(link.url).hostname)) {
        lines.push(
          'Only this machine can open it. For a phone, set FARHAND_HOST and FARHAND_PUBLIC_URL on the server.',
        );
      }
      print(options, link, lines.join('\n'));
    });
}
