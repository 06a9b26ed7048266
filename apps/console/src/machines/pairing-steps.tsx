import './machines.css';
import type { ReactNode } from 'react';
import { useMe } from '../api/queries.ts';
import { Command } from '../ui/command.tsx';

export function PairingSteps(): ReactNode {
  const url = useMe().data?.publicUrl ?? document.baseURI;
  return (
    <ol className="steps">
      <li>
        Pair the machine, with your API token
        <Command>{`farhand login ${url} --token TOKEN`}</Command>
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
