import './machines.css';
import { installLine, isExposedUrl, isLoopbackUrl } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useMe } from '../../api/queries.ts';
import { Callout } from '../../ui/callout.tsx';
import { Command } from '../../ui/command.tsx';
import { whyNeverDrives } from '../people/access.ts';

export function PairingSteps(): ReactNode {
  const me = useMe().data;
  const neverDrives = whyNeverDrives(me);
  if (neverDrives) {
    return (
      <Callout tone="muted" role="note" title="You cannot add a machine">
        <p>{neverDrives} What teammates share with you shows under Sessions.</p>
      </Callout>
    );
  }
  if (!me) return null;
  const url = me.publicUrl;
  return (
    <div className="pairing">
      <ol className="steps">
        <li>
          Paste this in a terminal, in your project's folder. It installs Farhand and shows a code.
          <Command>{installLine(url)}</Command>
          <p className="hint">It needs Node 20.19 or later, on macOS or Linux.</p>
        </li>
        <li>
          <Link className="link" to="/device" target="_blank">
            Enter that code
          </Link>{' '}
          and approve the login. The machine then shows here.
        </li>
      </ol>
      {isLoopbackUrl(url) && (
        <Callout tone="muted" role="note" title="Only the server's own machine can reach this address">
          <p>
            For another machine, give the server an HTTPS address, as with Tailscale. Restart it with{' '}
            <code>farhand up --public-url URL</code> or with <code>FARHAND_PUBLIC_URL</code> set, and come back for the
            new line.
          </p>
        </Callout>
      )}
      {isExposedUrl(url) && (
        <Callout tone="warn" role="note" title="This address is plain HTTP">
          <p>Anyone on the way could run commands on that machine. Use the line only on a network that you trust.</p>
        </Callout>
      )}
    </div>
  );
}
