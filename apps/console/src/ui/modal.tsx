import './modal.css';
import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useRef, useState } from 'react';
import { IconButton } from './button.tsx';

/** A `bare` dialog has no visible header: only a screen reader gets its title. */
type Props = { title: string; description: ReactNode; bare?: boolean; onClose(): void; children: ReactNode };

/** Open for as long as it is rendered. Focus starts on the element marked `data-autofocus`. */
export function Modal({ title, description, bare, onClose, children }: Props): ReactNode {
  const [opener] = useState(document.activeElement);
  /** A selection that is dragged out of the dialog also ends in a click on the overlay. */
  const pressedOutside = useRef(false);

  function focusFirst(event: Event): void {
    const marked = (event.target as HTMLElement).querySelector<HTMLElement>('[data-autofocus]');
    if (!marked) return;
    event.preventDefault();
    marked.focus();
  }

  function restoreFocus(): void {
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
  }

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay
          className="overlay"
          onMouseDown={({ target, currentTarget }) => {
            pressedOutside.current = target === currentTarget;
          }}
          onClick={({ target, currentTarget }) => pressedOutside.current && target === currentTarget && onClose()}
        >
          <Dialog.Content
            className="modal"
            data-bare={bare ? '' : undefined}
            // It comes before the browser counts clicks, so a double click would open the dialog and close it.
            onPointerDownOutside={(event) => event.preventDefault()}
            onOpenAutoFocus={focusFirst}
            onCloseAutoFocus={restoreFocus}
          >
            <header>
              <Dialog.Title>{title}</Dialog.Title>
              <Dialog.Description>{description}</Dialog.Description>
            </header>
            {children}
            <IconButton label="Close" icon={X} className="button icon-button modal-close" onClick={onClose} />
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
