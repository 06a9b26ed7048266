import { Fragment, type MouseEvent, type ReactNode, use } from 'react';
import type { Mention } from '../../../shared/markdown/mention.tsx';
import { findLocalAddresses, type LocalAddress } from '../../../shared/previews/local-addresses.ts';
import { OpenPreview } from '../../../shared/previews/open-preview.ts';

/** An address of the console itself is an ordinary link. */
function addressesIn(text: string): LocalAddress[] {
  return findLocalAddresses(text).filter(({ address }) => new URL(address).origin !== location.origin);
}

function PreviewLink({ address, children }: { address: string; children: ReactNode }): ReactNode {
  const open = use(OpenPreview);
  function onClick(event: MouseEvent): void {
    if (event.button > 1) return;
    event.preventDefault();
    open(address);
  }
  return (
    <a href={address} title={`Open a preview of ${address}`} rel="noreferrer" onClick={onClick} onAuxClick={onClick}>
      {children}
    </a>
  );
}

/** `drawOther` draws whatever is no such address. */
type Props = { mention: Mention; drawOther(mention: Mention): ReactNode };

/** A piece of a reply, with each `localhost` address in it leading to its preview. */
export function LocalLinks({ mention, drawOther }: Props): ReactNode {
  const { kind, target, label } = mention;
  if (kind === 'link' || kind === 'image') {
    const href = target.replace(/%5B(::1?)%5D/i, '[$1]');
    const [first] = addressesIn(href);
    if (first?.start !== 0) return drawOther(mention);
    // Markdown has said where its path ends.
    const address = first.address + (/\/\/.*[/?#]/.test(first.address) ? href.slice(first.end) : '');
    return <PreviewLink address={address}>{kind === 'link' ? label : label ? `Image: ${label}` : 'Image'}</PreviewLink>;
  }

  const found = addressesIn(target);
  if (found.length === 0) return drawOther(mention);
  function between(start: number | undefined, end?: number): ReactNode {
    const text = target.slice(start, end);
    return kind === 'text' ? drawOther({ kind, target: text, plain: text }) : text;
  }
  const Whole = kind === 'code' ? 'code' : Fragment;
  return (
    <Whole>
      {found.map(({ start, end, address }, index) => (
        <Fragment key={start}>
          {between(found[index - 1]?.end, start)}
          <PreviewLink address={address}>{target.slice(start, end)}</PreviewLink>
        </Fragment>
      ))}
      {between(found.at(-1)?.end)}
    </Whole>
  );
}
