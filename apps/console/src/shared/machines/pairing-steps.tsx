import './machines.css';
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
  return (
    <ol className="steps">
      <li>
        Log in from the machine. It shows a code.
        <Command>{`farhand login ${me?.publicUrl ?? document.baseURI}`}</Command>
      </li>
      <li>
        <Link className="link" to="/device" target="_blank">
          Enter that code
        </Link>{' '}
        and approve the login.
      </li>
      <li>
        Add a folder to work in
        <Command>farhand repo add .</Command>
      </li>
      <li>
        Start the runner
        <Command>farhand runner</Command>
      </li>
    </ol>
  );
}
