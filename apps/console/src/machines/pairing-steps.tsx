import './machines.css';
import type { ReactNode } from 'react';
import { useMe } from '../api/queries.ts';
import { Command } from '../ui/command.tsx';

export function PairingSteps(): ReactNode {
  const url = useMe().data?.publicUrl ?? document.baseURI;
  return (
    <ol className="steps">
      <li>
        Pair the machine: paste your API token, then Enter and Ctrl-D
        <Command>{`farhand login ${url} --token -`}</Command>
        <p className="hint">
          <code>farhand admin</code> prints a token when it makes an org or adds a member.
        </p>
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
