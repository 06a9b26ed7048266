import '../../shared/machines/machines.css';
import type { SignInLink } from '@farhand/protocol';
import { useMutation } from '@tanstack/react-query';
import { Smartphone } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useClock } from '../../lib/clock.ts';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Command } from '../../ui/command.tsx';
import { Modal } from '../../ui/modal.tsx';

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;
/** The blank margin, in modules, that scanners need. */
const QUIET_ZONE = 4;

/** `path` draws the code's dark modules, on a square of `size`. */
type DrawnLink = SignInLink & { size: number; path: string };

async function drawLink(): Promise<DrawnLink> {
  const [link, { encode }] = await Promise.all([client.call('POST /v1/sign-in-links'), import('uqr')]);
  const { size, data } = encode(link.url, { border: QUIET_ZONE });
  const path = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ''))).join('');
  return { ...link, size, path };
}

function QrCode({ link, renew }: { link: DrawnLink; renew(): void }): ReactNode {
  const end = new Date(link.expiresAt);
  if (useClock((now) => now > end.getTime()))
    return <Button onClick={renew}>That link has expired. Make another</Button>;
  return (
    <>
      <svg className="qr-code" role="img" aria-label="QR code of the link" viewBox={`0 0 ${link.size} ${link.size}`}>
        <path d={link.path} />
      </svg>
      <Command>{link.url}</Command>
      <p className="hint">It works once, until {end.toLocaleTimeString(undefined, { timeStyle: 'short' })}.</p>
    </>
  );
}

function HttpsRecipe({ url }: { url: URL }): ReactNode {
  return (
    <>
      <Callout tone="warn" role="note" title="Another device cannot reach this address">
        <p>{url.host} exists only on the machine that runs Farhand. Give it an HTTPS address first.</p>
      </Callout>
      <ol className="steps">
        <li>
          With Tailscale on both devices, run this there
          <Command>{`tailscale serve --bg ${url.port || 80}`}</Command>
          <p className="hint">
            Or open a tunnel, which anyone can reach: <code>cloudflared tunnel --url {url.origin}</code>
          </p>
        </li>
        <li>
          Restart Farhand with the address that it prints
          <Command>farhand up --public-url URL</Command>
        </li>
        <li>Open that address, and come back here for a QR code.</li>
      </ol>
      <p className="hint">Another browser on the same machine can use this link now.</p>
    </>
  );
}

export function AddDevice({ publicUrl }: { publicUrl: string }): ReactNode {
  const { data: link, error, isPending, mutate, reset } = useMutation({ mutationFn: drawLink });
  const url = new URL(publicUrl);
  return (
    <>
      <Button icon={Smartphone} disabled={isPending} onClick={() => mutate()}>
        Add a device
      </Button>
      <ErrorNote error={error} />
      {link && (
        <Modal title="Add a device" description="Whoever opens the link is signed in as you." onClose={reset}>
          {LOOPBACK.test(url.hostname) ? (
            <>
              <HttpsRecipe url={url} />
              <Command>{link.url}</Command>
            </>
          ) : (
            <QrCode link={link} renew={mutate} />
          )}
        </Modal>
      )}
    </>
  );
}
